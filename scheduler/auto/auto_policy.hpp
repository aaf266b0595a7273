#pragma once

#include "scheduler/auto/piece_plans.hpp"

namespace yoke::scheduler {

/// A launch is placed no further ahead of its turn than this, so that what is learnt meanwhile
/// counts.
inline constexpr double planning_horizon_seconds = 20e-3;

/// What one process leaves for the next.
struct Lessons {
    SpeedLessons speeds;
    Partition partition;
    std::vector<double> hope;  ///< Both are by place.
    std::vector<double> distrust;
    double launches = 0;
    HostTraffic traffic;  ///< For each launch.
};

/// The `auto` policy for one kernel's launches of about one size. docs/scheduler.md gives the
/// reasoning. Not thread-safe.
class AutoPolicy {
public:
    /// The machine must outlive it. A kernel that `is_known_short` at other sizes is not scouted.
    AutoPolicy(const MachineCosts& machine, LaunchSize size, bool is_known_short = false);

    /// Updates the buffers' affinities, on the assumption that the choice is carried out.
    Choice decide(LaunchView& view);
    void note_repeats(unsigned launches) { repeats_ += launches; }
    void observe(const LaunchTiming& timing);

    /// Gives a member no more shares.
    void exclude(MemberId member);

    const KernelSpeeds& speeds() const { return speeds_; }
    /// Whether the member's code is likely to be wanted soon, and should be got ready.
    bool expects(MemberId member) const;

    /// Whether a launch of another size would be, going by these.
    bool would_be_short(LaunchSize size) const;

    Lessons lessons() const;
    /// They must be for as many members.
    void recall(const Lessons& lessons);

private:
    struct PlaceState {
        double hope = 0;      ///< Time that may be spent on measuring it again.
        double distrust = 1;  ///< Multiplies what a move there must gain.
        double known_stake = 0;
        unsigned paused_launches = 0;  ///< It was found unusable.
        unsigned next_pause = 8;
        unsigned wins = 0;  ///< Launches in a row that it would have run sooner.
        bool is_warm = false;
    };

    /// A move that has not yet paid for itself.
    struct Venture {
        Place place = 0;
        Place left_place = 0;
        double debt_seconds = 0;
    };

    class Decision;

    Place split_place() const { return machine_.members.size(); }
    void rebalance();
    bool timing_is_due(Place place, double run_seconds, double now_seconds);

    const MachineCosts& machine_;
    LaunchSize size_;
    bool is_known_short_;
    KernelSpeeds speeds_;
    std::vector<PlaceState> places_;
    MemberMask excluded_;
    std::shared_ptr<const Partition> partition_;  ///< The one that it would like.
    Partition challenger_;
    double challenger_gain_ = 0;
    double planning_seconds_ = 0;
    Triple slabs_{};
    bool has_axis_ = false;
    LaunchView::Plan refusal_;

    Place last_place_;
    const Partition* last_partition_ = nullptr;  ///< Only compared.
    double last_fetch_seconds_ = 0;
    std::optional<Venture> venture_;
    std::optional<Place> on_trial_;
    unsigned trial_launches_ = 0;

    unsigned repeats_ = 0;
    double launches_ = 0;
    HostTraffic traffic_;
    double foreseen_launches_ = 0;  ///< By the last process, until that has been acted on.
    HostTraffic foreseen_traffic_;

    unsigned timings_owed_ = 0;
    double last_timing_seconds_ = 0;
    double untimed_seconds_ = 0;

    std::vector<Option> options_;  ///< Both are a Decision's, kept for their memory.
    std::vector<double> credit_;
};

}  // namespace yoke::scheduler
