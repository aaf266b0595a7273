#include "runtime/memory/device_merge.hpp"

#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

struct MergeKernels {
    std::unique_ptr<MemberProgram> program;
    std::unique_ptr<MemberKernel> flag_changes;
    std::unique_ptr<MemberKernel> take_changes;
};

MergeKernels build_kernels(Member& member) {
    try {
        auto program = member.build(
#include "device_merge.cl.inc"
            , "");
        auto flag_changes = program->make_kernel({.name = "flag_changes"});
        auto take_changes = program->make_kernel({.name = "take_changes"});
        return {std::move(program), std::move(flag_changes), std::move(take_changes)};
    } catch (const ApiError& error) {
        log(LogLevel::info, "copies on {} will be merged on the host: {}", member.name(),
            error.what());
        return {};
    }
}

const MergeKernels& kernels_on(Member& member) {
    static auto* const built = new std::array<Lazy<MergeKernels>, max_members>;
    return (*built)[member.index()].get([&] { return build_kernels(member); });
}

std::uint64_t pieces_in(std::uint64_t size, std::uint64_t piece) {
    return (size + piece - 1) / piece;
}

BoundArgument by_value(const std::uint64_t& value) {
    return {std::as_bytes(std::span(&value, 1))};
}

}  // namespace

std::unique_ptr<DevicePristine> DevicePristine::take(Storage& storage, Range range, Member& member,
                                                     const Execution& execution) {
    const bool pays = range.size() >= Link::staging_threshold_bytes && !member.profile().is_engine;
    if (!pays || storage.image() || range.begin % word_bytes != 0 || !kernels_on(member).program) {
        return nullptr;
    }
    Lease before = ledger_of(member).allocate(range.size(), execution);
    Lease flags = ledger_of(member).allocate(max_chunks, execution);
    if (!before || !flags) return nullptr;

    Lane& lane = execution.lane_on(member);
    Allocation& live = storage.allocation_on(member, execution);
    before.note_use(lane.submit(operation::Copy{live, *before, Block::linear(range, 0)}));
    return std::make_unique<DevicePristine>(storage, range, lane, live, std::move(before),
                                            std::move(flags));
}

void DevicePristine::launch(MemberKernel& kernel, std::uint64_t items, std::uint64_t step_bytes,
                            Allocation& last) {
    const std::uint64_t start_bytes = range_.begin - live_.origin();
    const std::uint64_t size_bytes = range_.size();
    const BoundArgument arguments[] = {{.memory = &live_},   by_value(start_bytes),
                                       by_value(size_bytes), {.memory = before_.get()},
                                       by_value(step_bytes), {.memory = &last}};
    const std::uint64_t group = std::min<std::uint64_t>(kernel.limits().max_group_items, 256);
    const LaunchShape shape{.global_size = {pieces_in(items, group) * group, 1, 1},
                            .local_size = {group, 1, 1}};
    lane_.submit(operation::Launch{kernel, arguments, shape});
}

std::vector<std::byte> DevicePristine::changed_chunks(std::uint64_t chunk_bytes) {
    clear_range(*flags_, {0, max_chunks}, [this](const Operation& fill) { lane_.submit(fill); });
    launch(*kernels_on(lane_.member()).flag_changes, pieces_in(range_.size(), word_bytes),
           chunk_bytes, *flags_);
    std::vector<std::byte> flags(pieces_in(range_.size(), chunk_bytes));
    lane_.submit(operation::Read{*flags_, Block::linear({0, flags.size()}, 0), flags.data(), true});
    return flags;
}

bool DevicePristine::take_changes_from_host(const Region& region, std::uint64_t cell_bytes,
                                            const Execution& execution) {
    Member& member = lane_.member();
    const Lease theirs = ledger_of(member).allocate(range_.size(), execution);
    if (!theirs) return false;
    lane_.submit(operation::Copy{*before_, *theirs, Block::linear({0, range_.size()}, 0)});
    lane_.finish();

    std::vector<Block> blocks = blocks_of(region);
    for (Block& block : blocks) block.buffer.offset -= range_.begin;
    link_to(member).upload(*theirs, blocks, storage_.host_copy());
    launch(*kernels_on(member).take_changes, pieces_in(range_.size(), cell_bytes), cell_bytes,
           *theirs);
    lane_.finish();
    return true;
}

}  // namespace yoke::runtime
