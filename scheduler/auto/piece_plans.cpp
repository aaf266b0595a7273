#include "scheduler/auto/piece_plans.hpp"

#include <cmath>

namespace yoke::scheduler {
namespace {

/// From this length on, balancing as it goes costs a split under 2%.
constexpr double long_seconds = 20e-3;
/// Less will do while the members' speeds are guesses.
constexpr double long_guess_seconds = 2e-3;
/// Pieces shift the shares' borders, so the data must be cheap beside the kernel.
constexpr double most_data_part = 0.1;
/// Hiding less than this does not pay for the pieces.
constexpr double least_hidden_seconds = 1e-3;
constexpr std::uint64_t least_pieces = 4;

bool keeps_apart(const LaunchView::Plan& plan) {
    return plan && plan->shares.size() > 1 && !plan->sharing.interact;
}

/// The last that is long enough, as it is usually the slowest in memory.
std::size_t likely_axis(const Triple& groups) {
    constexpr std::uint64_t ample_slabs = 16;
    for (std::size_t axis = 3; axis-- > 0;) {
        if (groups[axis] >= ample_slabs) return axis;
    }
    return std::ranges::max_element(groups) - groups.begin();
}

}  // namespace

std::shared_ptr<PiecePlan> PiecePlanner::plan_for(const Partition& partition,
                                                  std::size_t axis) const {
    PiecePlan plan{.axis = axis, .slabs = view_.groups.size()[axis]};
    if (axis == speeds_.axis()) plan.curve = speeds_.curve();
    const std::uint64_t groups_per_slab = view_.groups.group_count() / plan.slabs;
    for (const auto& [member, part] : partition) {
        const double least =
            machine_[member].filling_groups() / static_cast<double>(groups_per_slab);
        plan.hands.push_back({member, part, speeds_.in_company(member) * view_.work_items,
                              static_cast<std::uint64_t>(std::ceil(least))});
    }
    const PiecePlan::Hand& first = plan.hands.front();
    if (plan.slabs < least_pieces * first.least_slabs || !view_.allows_pieces(first.member))
        return nullptr;
    return std::make_shared<PiecePlan>(std::move(plan));
}

PiecePlanner::Answer PiecePlanner::scouting(const Partition& partition) const {
    if (partition.size() < 2 || partition.front().member != machine_.lead) return nullptr;
    std::size_t axis = likely_axis(view_.groups.size());
    if (view_.is_analysed()) {
        const LaunchView::Plan split = view_.plan(partition, std::nullopt);
        if (!keeps_apart(split)) return nullptr;
        axis = split->axis;
    }
    const std::shared_ptr<PiecePlan> plan = plan_for(partition, axis);
    if (!plan) return nullptr;
    plan->is_scouting = true;
    plan->least_seconds_for_help =
        long_guess_seconds + 4 * pricing_.seconds_to_move_all(machine_.lead, partition[1].member);
    return plan;
}

PiecePlanner::Answer PiecePlanner::instead_of(const Option& option) const {
    return option.partition ? instead_of_split(option) : instead_of_whole(option);
}

PiecePlanner::Answer PiecePlanner::instead_of_whole(const Option& option) const {
    const MemberId member = option.member();
    if (std::min(option.fetch, option.run) < least_hidden_seconds || !machine_[member].has_link() ||
        view_.groups.group_count() < least_pieces) {
        return nullptr;
    }
    const MemberWeight halves[] = {{member, 1}, {member, 1}};
    const LaunchView::Plan plan = view_.plan(halves, std::nullopt);
    if (!keeps_apart(plan)) return nullptr;
    // What the first half does not need is about half of what can move meanwhile.
    const double movable = 2 * (option.fetch - pricing_.fetch_seconds(plan->shares.front()));
    return movable < least_hidden_seconds ? nullptr : plan_for({{member, 1}}, plan->axis);
}

PiecePlanner::Answer PiecePlanner::instead_of_split(const Option& option) const {
    if (option.run < least_hidden_seconds || !keeps_apart(option.plan)) return nullptr;
    const Partition& partition = **option.partition;
    bool is_guess = false;
    bool has_link = false;
    for (const MemberWeight& part : partition) {
        is_guess |= !speeds_.has_run_in_company(part.member);
        has_link |= machine_[part.member].has_link();
    }
    const bool hides_moves =
        has_link && option.fetch >= std::max(least_hidden_seconds, option.run / 10);
    const bool is_long = option.run >= (is_guess ? long_guess_seconds : long_seconds) &&
                         pricing_.seconds_to_move_all(partition[0].member, partition[1].member) <=
                             most_data_part * option.run;
    return hides_moves || is_long ? plan_for(partition, option.plan->axis) : nullptr;
}

}  // namespace yoke::scheduler
