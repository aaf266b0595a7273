#include "scheduler/auto_policy.hpp"

#include <algorithm>

namespace yoke::scheduler {
namespace {

/// Handing a launch to a thread, and waiting for several members.
constexpr double split_overhead_seconds = 100e-6;
/// A member's first launch of a kernel, in which CPU drivers generate code.
constexpr double trial_seconds = 0.1;
/// The part of a kernel's time that may go on trials which promise nothing.
constexpr double curiosity = 0.01;
/// A split must take less than this part of the whole launch's time.
constexpr double required_ratio = 0.93;
/// New weights move data, so they must take less than this part of the old ones' time.
constexpr double rebalance_ratio = 0.95;
/// The first splits pay for code generation and for moving data to its new place.
constexpr unsigned settling_launches = 2;
/// Data sheets flatter, so an unmeasured member unlike the lead starts with this part of its due.
constexpr double caution = 0.25;
/// Timing costs tens of microseconds, which launches this long do not notice.
constexpr double always_timed_seconds = 0.01;

void blend(double& estimate, double measured) {
    estimate = estimate == 0 ? measured : (estimate + measured) / 2;
}

}  // namespace

AutoPolicy::AutoPolicy(MemberId lead, std::span<const double> peak_rates) : lead_(lead) {
    for (const double peak : peak_rates) members_.push_back({peak / peak_rates[index_of(lead)]});
}

double AutoPolicy::rate_of(std::size_t member) const {
    const MemberSpeed& speed = members_[member];
    if (speed.excluded) return 0;
    if (speed.items_per_second > 0) return speed.items_per_second;
    return lead_items_per_second_ * speed.peak_over_lead * (speed.peak_over_lead < 1 ? caution : 1);
}

double AutoPolicy::possible_gain() const {
    double total = 0;
    for (const MemberSpeed& speed : members_) total += speed.excluded ? 0 : speed.peak_over_lead;
    return std::max(1 - 1 / total, curiosity);
}

double AutoPolicy::seconds_for(std::span<const MemberWeight> weights) const {
    double total = 0;
    for (const MemberWeight& part : weights) total += part.weight;
    double slowest = 0;
    for (const auto& [member, weight] : weights) {
        slowest = std::max(slowest, work_items_ * weight / total / rate_of(index_of(member)));
    }
    return slowest + split_overhead_seconds;
}

std::vector<MemberWeight> AutoPolicy::best_weights() const {
    std::vector<MemberWeight> weights;
    for (std::size_t member = 0; member < members_.size(); ++member) {
        const double rate = rate_of(member);
        if (rate > 0) weights.push_back({static_cast<MemberId>(member), rate});
    }
    return weights;
}

std::string_view AutoPolicy::reason_to_stay_whole() const {
    if (lead_items_per_second_ == 0) return "its speed was not yet known";
    if (work_items_ / lead_items_per_second_ < 4 * split_overhead_seconds) {
        return too_short_to_split;
    }
    if (std::ranges::count(members_, false, &MemberSpeed::excluded) < 2) {
        return "no other member can run it";
    }
    if (!weights_.empty()) return {};

    const double spent_seconds = total_work_items_ / lead_items_per_second_;
    if (total_work_items_ < retry_after_work_items_ || spent_seconds * curiosity < lost_seconds_) {
        return "a split was not faster";
    }
    if (spent_seconds * possible_gain() < trial_seconds) {
        return "it had not run long enough to repay trying other members";
    }
    return {};
}

bool AutoPolicy::timing_is_due(double now_seconds) {
    const bool is_long =
        lead_items_per_second_ > 0 && work_items_ > always_timed_seconds * lead_items_per_second_;
    if (!is_long && now_seconds < next_timing_seconds_) return false;
    // A few timings fall before the earliest moment at which a trial could be due.
    next_timing_seconds_ = now_seconds + trial_seconds / possible_gain() / 4;
    return true;
}

Proposal AutoPolicy::propose(double work_items, double now_seconds) {
    work_items_ = work_items;
    const std::string_view reason = reason_to_stay_whole();
    total_work_items_ += work_items;
    if (!reason.empty()) {
        const double seconds = lead_items_per_second_ > 0 ? work_items / lead_items_per_second_ : 0;
        return {{}, reason, timing_is_due(now_seconds), seconds};
    }

    std::vector<MemberWeight> best = best_weights();
    if (weights_.empty() || seconds_for(best) < rebalance_ratio * seconds_for(weights_)) {
        weights_ = std::move(best);
    }
    return {weights_, {}, false, seconds_for(weights_)};
}

bool AutoPolicy::accept(double move_seconds) {
    if (lead_items_per_second_ == 0) return false;
    // Once a split runs, its moves are part of what is measured.
    const double spent_seconds = total_work_items_ / lead_items_per_second_;
    if (splits_observed_ > 0 || spent_seconds * possible_gain() >= 2 * move_seconds) return true;
    weights_.clear();
    retry_after_work_items_ = 2 * total_work_items_;
    return false;
}

void AutoPolicy::exclude(MemberId member) {
    members_[index_of(member)].excluded = true;
    weights_.clear();
}

void AutoPolicy::observe_whole(double work_items, double seconds) {
    if (seconds <= 0) return;
    // Noise only ever slows a launch, so a faster timing is believed at once.
    blend(lead_items_per_second_, work_items / seconds);
    lead_items_per_second_ = std::max(lead_items_per_second_, work_items / seconds);
}

void AutoPolicy::observe_split(std::span<const ShareTiming> shares, double wall_seconds,
                               double move_seconds) {
    if (lead_items_per_second_ == 0 || is_lighter_than_timed(shares)) return start_afresh();
    double work_items = 0;
    for (const ShareTiming& share : shares) {
        work_items += share.work_items;
        if (share.seconds <= 0) continue;
        blend(members_[index_of(share.member)].items_per_second, share.work_items / share.seconds);
    }
    const double whole_seconds = work_items / lead_items_per_second_;
    lost_seconds_ = std::max(0.0, lost_seconds_ + wall_seconds - whole_seconds);

    // Data that moves in for every launch was moved out by another command, which paid as much.
    const bool lost = wall_seconds + move_seconds > required_ratio * whole_seconds;
    const bool settled = ++splits_observed_ > settling_launches;
    losses_in_a_row_ = settled && lost ? losses_in_a_row_ + 1 : 0;

    const double best_seconds = seconds_for(best_weights());
    const bool hopeless = best_seconds > required_ratio * work_items_ / lead_items_per_second_;
    // Losses are borne a little longer while better weights are on their way.
    const bool will_rebalance = best_seconds < rebalance_ratio * seconds_for(weights_);
    if (losses_in_a_row_ >= (will_rebalance ? 5 : 2) ||
        (hopeless && splits_observed_ >= settling_launches))
        give_up();
}

/// The lead is not timed while a split runs, yet a kernel's arguments can make its work shrink.
bool AutoPolicy::is_lighter_than_timed(std::span<const ShareTiming> shares) const {
    double work_items = 0;
    double busy_seconds = 0;
    bool lead_was_quick = true;
    for (const ShareTiming& share : shares) {
        work_items += share.work_items;
        busy_seconds += share.seconds;
        if (share.member == lead_) {
            lead_was_quick = share.work_items > 2 * lead_items_per_second_ * share.seconds;
        }
    }
    return lead_was_quick && work_items > 2 * lead_items_per_second_ * busy_seconds;
}

void AutoPolicy::start_afresh() {
    for (MemberSpeed& speed : members_) speed.items_per_second = 0;
    lead_items_per_second_ = next_timing_seconds_ = total_work_items_ = retry_after_work_items_ = 0;
    weights_.clear();
    splits_observed_ = losses_in_a_row_ = 0;
}

void AutoPolicy::give_up() {
    weights_.clear();
    splits_observed_ = 0;
    losses_in_a_row_ = 0;
    retry_after_work_items_ = 8 * total_work_items_;
}

}  // namespace yoke::scheduler
