#include "runtime/core/overflow.hpp"

#include <fmt/format.h>

#include "runtime/core/eligibility.hpp"
#include "runtime/core/fitting.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/page_toucher.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;
using compiler::IndexReader;
using Plan = PlanCache::Plan;

/// Keeping data on a member much slower than the lead would cost more than streaming it.
constexpr double least_rate_over_lead = 0.25;

Plan whole_on(const Launch& launch, Member& member, const IndexReader& read_indices) {
    if (arguments_fit(launch, member)) {
        return std::make_shared<Split>(Split{{share_of_everything(launch, member.id())}});
    }
    const MemberWeight only[] = {{member.id(), 1}};
    return narrowed(launch, plan_launch(launch, launch.code->summary(), only), only, read_indices);
}

Placement spread_by_capacity(const Launch& launch, const IndexReader& read_indices) {
    const Team& team = launch.code->machine().team;
    std::vector<MemberWeight> weights;
    for (const auto& member : team.members) {
        const std::uint64_t capacity_bytes = ledger_of(*member).capacity_bytes();
        if (capacity_bytes == 0 ||
            member->profile().peak_rate < least_rate_over_lead * team.lead().profile().peak_rate ||
            member->shares_host_memory()) {
            continue;
        }
        weights.push_back({member->id(), static_cast<double>(capacity_bytes)});
    }
    Placement placement = place_by(launch, std::move(weights));
    if (!placement.split) return {};
    placement.split = narrowed(launch, placement.split, placement.weights, read_indices);
    const auto fits = [&](const Share& share) { return fit_at_once(launch, share).has_value(); };
    // After a conflict there would be nowhere to run it again.
    const bool is_sound = !placement.split->sharing.is_speculative() &&
                          std::ranges::all_of(placement.split->shares, fits);
    return is_sound ? placement : Placement{};
}

/// Without a split if there is no room.
Placement find_place(const Launch& launch, Member& member, bool may_spread,
                     const IndexReader& read_indices) {
    Plan whole = whole_on(launch, member, read_indices);
    if (fit_at_once(launch, whole->shares.front())) return {whole};
    if (may_spread) {
        if (Placement spread = spread_by_capacity(launch, read_indices); spread.split)
            return spread;
    }
    if (fit_share(launch, whole, 0, read_indices)) return {whole};
    for (const auto& other : launch.code->machine().team.members) {
        if (other.get() == &member) continue;
        whole = whole_on(launch, *other, read_indices);
        if (fit_share(launch, whole, 0, read_indices) && can_run_whole(launch, *other))
            return {whole};
    }
    return {};
}

[[noreturn]] void refuse_for_size(const Launch& launch) {
    const compiler::KernelSignature& signature = launch.code->signature();
    std::vector<std::string> buffers;
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        if (const Buffer* buffer = launch.arguments.list[index].buffer.get()) {
            buffers.push_back(fmt::format("'{}' has {} bytes", signature.arguments[index].name,
                                          buffer->size_bytes()));
        }
    }
    std::vector<std::string> members;
    for (const auto& member : launch.code->machine().team.members) {
        const MemoryBudget budget = budget_for(launch, *member);
        members.push_back(fmt::format("{} holds {} bytes", member->name(), budget.total_bytes));
        if (budget.max_allocation_bytes < budget.total_bytes)
            members.back() += fmt::format(" ({} in one piece)", budget.max_allocation_bytes);
    }
    const std::string_view obstacle = obstacle_to_slices(launch);
    const std::string message = fmt::format(
        "kernel {} fits no member that can run it, and cannot be cut to fit: {}. {}; {}",
        signature.name,
        obstacle.empty() ? "its work-groups each need, or share, too much" : obstacle,
        fmt::to_string(fmt::join(buffers, ", ")), fmt::to_string(fmt::join(members, ", ")));
    log(LogLevel::error, "{}", message);
    throw ApiError(CL_MEM_OBJECT_ALLOCATION_FAILURE, message);
}

/// The host copies that a stream is about to write first, of buffers too large to stay on `member`.
std::vector<std::span<std::byte>> fresh_host_copies(const Launch& launch, Member& member) {
    const std::uint64_t least_bytes =
        std::max<std::uint64_t>(ledger_of(member).capacity_bytes() / 2, 64 << 20);
    std::vector<std::span<std::byte>> copies;
    for (const auto& argument : launch.arguments.list) {
        const Buffer* buffer = argument.buffer.get();
        if (!buffer || buffer->size_bytes() < least_bytes || buffer->storage().has_host_copy())
            continue;
        copies.emplace_back(buffer->storage().host_copy() + buffer->range().begin,
                            buffer->size_bytes());
    }
    return copies;
}

/// Halves the longest side, since square groups need least of a matrix. False if all are one.
bool shrink_groups(LaunchShape& shape) {
    Triple limits = shape.local_size;
    std::uint64_t& longest = *std::ranges::max_element(limits);
    if (longest == 1) return false;
    longest = longest / 2;
    shape.local_size = choose_local_size(shape.global_size, limits, volume(limits));
    return true;
}

}  // namespace

Placement place_within_memory(const Launch& launch, Member& member, bool may_spread,
                              const IndexReader& read_indices) {
    Placement placement = find_place(launch, member, may_spread, read_indices);
    if (!placement.split) refuse_for_size(launch);
    return placement;
}

bool fits_unsplit(const Launch& launch, const IndexReader& read_indices) {
    Member& home = launch.code->home();
    return arguments_fit(launch, home) || find_place(launch, home, false, read_indices).split;
}

bool is_sure_of_room(Launch& launch) {
    KernelCode& code = *launch.code;
    if (arguments_fit(launch, code.home())) return true;

    // Many such jobs are one launch, so the waits for compilers overlap each other and the faults.
    std::optional<PageToucher> toucher;
    if (!launch.call && code.is_first_overflow()) {
        builders().post([alive = launch.code] {
            alive->windowed().build_on(alive->home(), {alive->signature().needs_share_argument});
        });
        toucher.emplace(fresh_host_copies(launch, code.home()));
    }
    const bool is_blind =
        !code.signature().sees_groups && code.signature().required_local_size == Triple{};
    while (!find_place(launch, code.home(), true, {}).split) {
        if (!code.summary().index_arguments.empty()) return false;
        if (!is_blind || !obstacle_to_slices(launch).empty() || !shrink_groups(launch.shape))
            refuse_for_size(launch);
    }
    return true;
}

}  // namespace yoke::runtime
