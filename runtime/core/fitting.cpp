#include "runtime/core/fitting.hpp"

#include "runtime/core/launch_form.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;
using compiler::ArgumentKind;

Member& member_of(const Launch& launch, const Share& share) {
    return launch.code->machine().team[share.member];
}

/// Calls `visit(argument index, storage index, Buffer)` for those in the member's own memory.
void for_each_private_argument(const Launch& launch, Member& member, auto&& visit) {
    const Storages storages = storages_of(launch);
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (!buffer || buffer->storage().memory_of(member) == MemoryId::host) continue;
        visit(index, index_in(storages, *buffer), *buffer);
    }
}

/// By storage.
std::vector<Range> argument_windows(const Launch& launch, Member& member) {
    std::vector<Range> windows(storages_of(launch).size());
    for_each_private_argument(launch, member,
                              [&](std::size_t, std::size_t storage, const Buffer& buffer) {
                                  windows[storage] = hull(windows[storage], buffer.range());
                              });
    return windows;
}

/// The part of a range that a share touches. A kernel needs something to point at even if none.
Range touched_part(Range range, const BufferAccess& access) {
    const Region within(range);
    const Range touched =
        hull(intersect(access.needed, within).hull(), intersect(access.written, within).hull());
    return touched.empty() ? Range{range.begin, range.begin + 1} : touched;
}

std::vector<Range> footprint_windows(const Launch& launch, const Share& share) {
    std::vector<Range> windows;
    windows.reserve(share.accesses.size());
    for (const auto& [needed, written] : share.accesses)
        windows.push_back(hull(needed.hull(), written.hull()));
    std::vector<Range> own(windows.size());
    for_each_private_argument(
        launch, member_of(launch, share),
        [&](std::size_t, std::size_t storage, const Buffer& buffer) {
            const Range range = buffer.range();
            own[storage] = hull(own[storage],
                                buffer.image() ? hull(windows[storage], range) : windows[storage]);
            if (own[storage].empty()) own[storage] = {range.begin, range.begin + 1};
        });
    return own;
}

bool windows_fit(std::span<const Range> windows, const MemoryBudget& budget) {
    std::vector<WindowRequest> requests;
    for (const Range& window : windows) requests.push_back({window.end, window});
    return choose_windows(requests, budget, 0).has_value();
}

/// Null if the rewriter or the member refuses.
MemberKernel* kernel_for_windows(const Launch& launch, Member& member,
                                 const compiler::WindowForm& form) {
    if (launch.call) return nullptr;
    MemberKernel* kernel = launch.code->windowed().build_on(member, form).kernel.get();
    return kernel && (!kernel->is_specialised() || kernel->prepare(form_of(launch)).empty())
               ? kernel
               : nullptr;
}

/// A merge works on resident copies, and a share that streams has not all its data at the start.
bool is_shared_with_others(const Split& split, std::size_t share, std::size_t storage) {
    if (!split.sharing.interact) return false;
    if (std::ranges::count(split.sharing.merges, storage, &Merge::buffer) > 0) return true;
    return std::ranges::any_of(split.shares, [&, &own = split.shares[share]](const Share& other) {
        return &other != &own && interfere(own.accesses[storage], other.accesses[storage]);
    });
}

std::vector<Operand> operands_of(const Launch& launch, const Split& split, std::size_t index) {
    const Share& share = split.shares[index];
    std::vector<Operand> arguments;
    for_each_private_argument(
        launch, member_of(launch, share),
        [&](std::size_t, std::size_t storage, const Buffer& buffer) {
            const Range range = buffer.range();
            const BufferAccess& access = share.accesses[storage];
            Operand& operand = arguments.emplace_back(
                Operand{storage, range, buffer.image() ? range : touched_part(range, access),
                        buffer.image() != nullptr});
            if (!is_shared_with_others(split, index, storage)) return;
            // A merge's cells may reach past the argument.
            operand.resident =
                hull(operand.resident, hull(access.needed.hull(), access.written.hull()));
            operand.must_stay = true;
        });
    std::ranges::sort(arguments, {},
                      [](const Operand& one) { return std::pair(one.buffer, one.range.begin); });

    std::vector<Operand> operands;
    for (const Operand& next : arguments) {
        if (operands.empty() || operands.back().buffer != next.buffer ||
            operands.back().range.end <= next.range.begin) {
            operands.push_back(next);
            continue;
        }
        Operand& last = operands.back();
        last = {last.buffer, hull(last.range, next.range), hull(last.resident, next.resident),
                last.must_stay || next.must_stay};
    }
    return operands;
}

/// The form in which the operands for which `is_pitched(index)` holds have pitched windows.
compiler::WindowForm slice_form(const Launch& launch, std::span<const Operand> operands,
                                auto&& is_pitched) {
    compiler::WindowForm form{launch.code->signature().needs_share_argument};
    for (std::uint32_t index = 0; index < launch.arguments.list.size(); ++index) {
        const std::optional<std::size_t> operand = operand_of(launch, index, operands);
        if (operand && is_pitched(*operand)) form.pitched_arguments.push_back(index);
    }
    return form;
}

std::uint64_t pitched_alignment(const Launch& launch, std::span<const Operand> operands,
                                std::size_t operand) {
    const compiler::WindowForm form =
        slice_form(launch, operands, [=](std::size_t i) { return i == operand; });
    for (const std::uint32_t index : form.pitched_arguments) {
        if (launch.code->signature().arguments[index].kind != ArgumentKind::global_pointer)
            return 0;
    }
    const compiler::WindowedKernel& kernel = launch.code->windowed().source(form);
    return kernel.source.empty()
               ? 0
               : std::max<std::uint64_t>(std::ranges::max(kernel.alignment_bytes), 1);
}

void set_passing_apart(Stream& stream, const Share& share) {
    std::vector<Region> in_slots(share.accesses.size());
    for (std::size_t i = 0; i < stream.key.operands.size(); ++i) {
        const Operand& operand = stream.key.operands[i];
        if (stream.plan.passages[i].slot_count > 0) in_slots[operand.buffer].append(operand.range);
    }
    stream.resident = {share.member, share.groups, {}};
    for (std::size_t i = 0; i < in_slots.size(); ++i) {
        const auto& [needed, written] = share.accesses[i];
        stream.resident.accesses.push_back(
            {subtract(needed, in_slots[i]), subtract(written, in_slots[i])});
        stream.passing.push_back({intersect(needed, in_slots[i]), intersect(written, in_slots[i])});
    }
}

Stream make_stream(const Launch& launch, Stream::Key key,
                   const compiler::IndexReader& read_indices) {
    Stream stream{std::move(key)};
    const Share& share = stream.key.split->shares[stream.key.share];
    const std::span<const Operand> operands = stream.key.operands;
    const FootprintsOf footprints = [&](const GroupBox& groups) {
        return footprints_of(launch, launch.code->summary(), groups, read_indices);
    };
    const auto accesses_of = [&](const GroupBox& groups) {
        const MemberWeight only[] = {{share.member, 1}};
        return std::move(plan_split(groups, only, footprints, {}).shares.front().accesses);
    };
    stream.plan =
        plan_stream({share, operands, stream.key.budget, accesses_of, [&](std::size_t operand) {
                         return pitched_alignment(launch, operands, operand);
                     }});
    if (stream.plan.slices.empty()) return stream;

    const compiler::WindowForm form = slice_form(
        launch, operands, [&](std::size_t i) { return stream.plan.passages[i].is_pitched; });
    Member& member = member_of(launch, share);
    stream.kernel = kernel_for_windows(launch, member, form);
    set_passing_apart(stream, share);
    const auto [x, y, z] = stream.plan.slices.front().size();
    log(LogLevel::debug,
        "{} streams through {} in {} slices of {} x {} x {} groups, with {} pitched arguments",
        launch.code->signature().name, member.name(), stream.plan.slices.size(), x, y, z,
        form.pitched_arguments.size());
    return stream;
}

}  // namespace

MemoryBudget budget_for(const Launch& launch, Member& member) {
    std::uint64_t total_bytes = ledger_of(member).capacity_bytes();
    for (const auto& argument : launch.arguments.list) {
        if (argument.buffer)
            total_bytes -= std::min(argument.buffer->view_cost_bytes(member), total_bytes);
    }
    return {total_bytes, member.profile().max_allocation_bytes, Ledger::padding_bytes,
            std::max(member.profile().alignment_bytes, HostMemory::alignment_bytes)};
}

bool arguments_fit(const Launch& launch, Member& member) {
    return windows_fit(argument_windows(launch, member), budget_for(launch, member));
}

std::optional<Fitting> fit_at_once(const Launch& launch, const Share& share) {
    Member& member = member_of(launch, share);
    const MemoryBudget budget = budget_for(launch, member);
    std::vector<Range> least = footprint_windows(launch, share);
    if (!windows_fit(least, budget)) return std::nullopt;

    std::vector<Range> plain = argument_windows(launch, member);
    for (std::size_t i = 0; i < plain.size(); ++i) plain[i] = hull(plain[i], least[i]);
    if (plain != least) {
        if (MemberKernel* kernel =
                kernel_for_windows(launch, member, {takes_share_argument(launch, share.groups)})) {
            return Fitting{std::move(least), kernel};
        }
    }
    return windows_fit(plain, budget) ? std::optional(Fitting{std::move(plain)}) : std::nullopt;
}

std::optional<Fitting> fit_share(const Launch& launch, const PlanCache::Plan& split,
                                 std::size_t share, const compiler::IndexReader& read_indices) {
    if (std::optional<Fitting> at_once = fit_at_once(launch, split->shares[share])) return at_once;
    if (!obstacle_to_slices(launch).empty()) return std::nullopt;

    const MemoryBudget budget = budget_for(launch, member_of(launch, split->shares[share]));
    const compiler::KernelSummary& summary = launch.code->summary();
    const auto stream = launch.code->streams().find_or_make(
        {footprint_key(launch, summary, read_indices && !summary.index_arguments.empty()), split,
         share, operands_of(launch, *split, share), budget},
        [&](Stream::Key key) { return make_stream(launch, std::move(key), read_indices); });
    if (!stream->kernel) return std::nullopt;
    return Fitting{stream->plan.resident, nullptr, stream};
}

std::string_view obstacle_to_slices(const Launch& launch) {
    if (launch.call) return "an operation's variants take whole buffers";
    const std::string& failure = launch.code->signature().rewrite_failure;
    return failure.empty() ? launch.code->summary().whole_reason : failure;
}

}  // namespace yoke::runtime
