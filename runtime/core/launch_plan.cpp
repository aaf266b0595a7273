#include "runtime/core/launch_plan.hpp"

#include "runtime/core/footprint_finder.hpp"
#include "runtime/core/variants/declared_footprints.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

template <class... Values>
void append_bytes(std::string& key, const Values&... values) {
    (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

}  // namespace

std::size_t index_in(std::span<Storage* const> storages, const Buffer& buffer) {
    return std::ranges::find(storages, &buffer.storage()) - storages.begin();
}

std::optional<std::size_t> operand_of(const Launch& launch, std::size_t argument,
                                      std::span<const Operand> operands) {
    const Buffer* buffer = launch.arguments.list[argument].buffer.get();
    if (!buffer) return std::nullopt;
    const std::size_t storage = index_in(storages_of(launch), *buffer);
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (operands[i].buffer == storage && covers(operands[i].range, buffer->range())) return i;
    }
    return std::nullopt;
}

bool takes_share_argument(const Launch& launch, const GroupBox& groups) {
    return launch.code->signature().needs_share_argument && groups != launch.shape.all_groups();
}

compiler::ShareArgument share_argument_of(const LaunchShape& shape, const GroupBox& groups) {
    compiler::ShareArgument argument;
    std::ranges::copy(groups.begin, argument.first_group.begin());
    std::ranges::copy(shape.all_groups().end, argument.whole_group_count.begin());
    return argument;
}

Storages storages_of(const Launch& launch) {
    Storages storages;

    for (const auto& argument : launch.arguments.list) {
        if (argument.buffer && index_in(storages, *argument.buffer) == storages.size()) {
            storages.push_back(&argument.buffer->storage());
        }
    }
    return storages;
}

std::string footprint_key(const Launch& launch, const compiler::KernelSummary& summary,
                          bool reads_indices) {
    const Storages storages = storages_of(launch);
    std::string key;
    const LaunchShape& shape = launch.shape;
    append_bytes(key, shape.dimensions, shape.global_offset, shape.global_size, shape.local_size);
    for (const std::uint32_t index : summary.footprint_arguments) {
        if (index >= launch.arguments.list.size()) continue;
        const std::span<const std::byte> value =
            launch.arguments.value_of(launch.arguments.list[index]);
        key.append(reinterpret_cast<const char*>(value.data()), value.size());
    }
    for (const auto& argument : launch.arguments.list) {
        const Buffer* buffer = argument.buffer.get();
        append_bytes(key, buffer ? buffer->range() : Range{},
                     buffer ? index_in(storages, *buffer) : 0,
                     buffer ? buffer->storage().size_bytes() : 0);
        if (buffer && buffer->image()) append_bytes(key, buffer->image()->layout);
    }
    if (launch.call) append_accesses(key, *launch.call);
    append_bytes(key, reads_indices);
    if (!reads_indices) return key;
    for (const std::uint32_t index : summary.index_arguments) {
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (buffer) append_bytes(key, buffer->storage().serial(), buffer->storage().version);
    }
    return key;
}

std::vector<BufferFootprint> footprints_of(const Launch& launch,
                                           const compiler::KernelSummary& summary,
                                           const GroupBox& groups,
                                           const compiler::IndexReader& read_indices) {
    return FootprintFinder(launch).find(summary, groups, read_indices);
}

PlanCache::Plan plan_launch(const Launch& launch, const compiler::KernelSummary& summary,
                            std::span<const MemberWeight> weights,
                            const compiler::IndexReader& read_indices,
                            std::optional<std::size_t> only_axis) {
    std::string key = footprint_key(launch, summary, read_indices != nullptr);
    append_bytes(key, 'w', only_axis.value_or(SIZE_MAX));
    for (const auto& [member, weight] : weights) append_bytes(key, member, weight);
    return launch.code->plans().find_or_make(std::move(key), [&] {
        const FootprintFinder finder(launch);
        const auto footprints = [&](const GroupBox& groups) {
            return finder.find(summary, groups, read_indices);
        };
        return plan_split(launch.shape.all_groups(), weights, footprints, finder.names(),
                          only_axis);
    });
}

PlanCache::Plan plan_queued_launch(const Launch& launch, std::size_t axis,
                                   std::span<const Chunk> chunks) {
    const compiler::KernelSummary& summary = launch.code->summary();
    std::string key = footprint_key(launch, summary, false);
    append_bytes(key, 'q', axis);
    for (const Chunk& chunk : chunks) append_bytes(key, chunk.slabs, chunk.member);
    return launch.code->plans().find_or_make(std::move(key), [&] {
        return plan_queue(launch.shape.all_groups(), axis, chunks, [&](const GroupBox& groups) {
            return footprints_of(launch, summary, groups);
        });
    });
}

PlanCache::Plan narrowed(const Launch& launch, PlanCache::Plan split,
                         std::span<const MemberWeight> weights,
                         const compiler::IndexReader& read_indices) {
    const compiler::KernelSummary& summary = launch.code->summary();
    if (summary.index_arguments.empty() || !read_indices) return split;
    PlanCache::Plan narrower = plan_launch(launch, summary, weights, read_indices, split->axis);
    const bool adds_risk = narrower->sharing.is_speculative() && !split->sharing.is_speculative();
    return narrower->shares.empty() || adds_risk ? std::move(split) : std::move(narrower);
}

Share share_with_footprints(const Launch& launch, MemberId member, const GroupBox& groups) {
    const MemberWeight only[] = {{member, 1}};
    const auto footprints = [&](const GroupBox& box) {
        return footprints_of(launch, launch.code->summary(), box);
    };
    return std::move(plan_split(groups, only, footprints, {}).shares.front());
}

Share without_gaps(const Share& share) {
    Share closed{share.member, share.groups, {}};
    for (const auto& [needed, written] : share.accesses) {
        const Region all_written(written.hull());
        const Region read(needed.hull());
        closed.accesses.push_back(
            {written.ranges().size() > 1 ? unite(read, all_written) : read, all_written});
    }
    return closed;
}

Share share_of_everything(const Launch& launch, MemberId member) {
    const Storages storages = storages_of(launch);
    Share share{member, launch.shape.all_groups(), std::vector<BufferAccess>(storages.size())};
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (!buffer) continue;
        auto& [needed, written] = share.accesses[index_in(storages, *buffer)];
        needed = unite(needed, Region(buffer->range()));
        if (launch.code->may_write_through(index)) {
            written = unite(written, Region(buffer->range()));
        }
    }
    return share;
}

}  // namespace yoke::runtime
