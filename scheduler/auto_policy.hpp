#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "scheduler/split.hpp"

namespace yoke::scheduler {

inline constexpr std::string_view too_short_to_split = "it is too short to gain from a split";

/// Weights to run a launch by or, when there are none, why it runs whole on the lead.
struct Proposal {
    std::vector<MemberWeight> weights;
    std::string_view whole_reason;
    bool wants_timing = false;     ///< Whether to time the whole launch, and report it.
    double predicted_seconds = 0;  ///< Without moving data. Zero if there is no estimate.
};

/// How one share of a proposed launch went.
struct ShareTiming {
    MemberId member{};
    double work_items = 0;
    double seconds = 0;
};

/// The `auto` policy for launches of one kernel that are of about one size.
///
/// Launches start whole on the lead. Other members are tried once the time that they could have
/// saved so far covers what a trial costs, so a trial never loses more than a small part of the
/// kernel's time. A split then stays only while it is measured to be faster. Not thread-safe.
class AutoPolicy {
public:
    /// `peak_rates` has each member's speed by its data sheet, in any unit, by member index.
    AutoPolicy(MemberId lead, std::span<const double> peak_rates);

    /// Decides the next launch. `now_seconds` is from any steady clock.
    Proposal propose(double work_items, double now_seconds);

    /// Whether the last proposal is worth moving data for that long first. If not, the launch must
    /// run whole.
    bool accept(double move_seconds);

    /// Gives a member no more shares.
    void exclude(MemberId member);

    void observe_whole(double work_items, double seconds);

    /// `wall_seconds` covers the accepted launch from start to end, including `move_seconds`.
    void observe_split(std::span<const ShareTiming> shares, double wall_seconds,
                       double move_seconds);

private:
    struct MemberSpeed {
        double peak_over_lead = 0;
        double items_per_second = 0;  ///< In a split. Zero until measured.
        bool excluded = false;
    };

    double rate_of(std::size_t member) const;
    double possible_gain() const;
    double seconds_for(std::span<const MemberWeight> weights) const;
    std::vector<MemberWeight> best_weights() const;
    std::string_view reason_to_stay_whole() const;
    bool timing_is_due(double now_seconds);
    bool is_lighter_than_timed(std::span<const ShareTiming> shares) const;
    void start_afresh();
    void give_up();

    MemberId lead_;
    std::vector<MemberSpeed> members_;
    double lead_items_per_second_ = 0;  ///< Running whole.
    double work_items_ = 0;             ///< Of the launch being decided.
    double total_work_items_ = 0;
    double next_timing_seconds_ = 0;

    std::vector<MemberWeight> weights_;  ///< Of the split in force, if there is one.
    unsigned splits_observed_ = 0;
    unsigned losses_in_a_row_ = 0;
    double lost_seconds_ = 0;
    double retry_after_work_items_ = 0;
};

}  // namespace yoke::scheduler
