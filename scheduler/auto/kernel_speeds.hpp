#pragma once

#include <bitset>
#include <optional>

#include "scheduler/auto/affinity.hpp"
#include "scheduler/auto/choice.hpp"
#include "scheduler/auto/machine_costs.hpp"
#include "scheduler/auto/work_curve.hpp"

namespace yoke::scheduler {

using MemberMask = std::bitset<max_members>;

/// One kernel run, over a stretch of the axis that goes from 0 to 1.
struct PieceTiming {
    MemberId member{};
    double from = 0;
    double to = 1;
    double seconds = 0;
};

/// Without its time.
PieceTiming piece_timing(const Share& share, const GroupBox& all_groups, std::size_t axis);

/// How a launch went.
struct LaunchTiming {
    double work_items = 1;
    std::size_t axis = 0;
    std::vector<PieceTiming> pieces;
    /// What a split took beyond its longest share and its predicted moves.
    std::optional<double> overhead_seconds;
    /// At most this much of a member's time may have gone on touching its memory for the first
    /// time.
    double cold_seconds = 0;
};

/// What is worth keeping of a KernelSpeeds. Times are seconds for each work-item, or zero.
struct SpeedLessons {
    struct Member {
        double alone = 0;
        double in_company = 0;
        double from = 0;  ///< Of the share that it last ran.
        double to = 0;
        bool was_excused = false;
        double copy_seconds = 0;  ///< For each byte.
    };
    std::vector<Member> members;
    std::vector<WorkCurve::Point> curve;
    double overhead_seconds = 0;
    std::size_t axis = 0;
    bool is_trusted = false;
};

/// How fast each member runs one kernel's launches of about one size, and where their work lies.
/// Members that have not run it are judged by their data sheets, against one that has.
class KernelSpeeds {
public:
    /// The machine must outlive it.
    KernelSpeeds(const MachineCosts& machine, LaunchSize size);

    void observe(const LaunchTiming& timing);
    void observe(const TimedCopies& copies);

    bool is_known() const { return is_known_; }
    /// Whether it rests on more than one launch in cold memory.
    bool is_trusted() const { return is_trusted_; }
    bool has_run_on(MemberId member) const;
    /// Whether the time rests on a run that was taken at its word.
    bool is_sure_of(MemberId member) const {
        return of(member).alone.is_known() && !of(member).was_excused;
    }
    bool is_sure_of_company() const { return is_sure_of_company_; }
    bool has_run_in_company(MemberId member) const { return of(member).in_company.is_known(); }
    /// Seconds for each work-item, were the member to run all of a launch: with the machine to
    /// itself, and beside the others. Before anything is known they are only in proportion.
    double alone(MemberId member) const;
    double in_company(MemberId member) const;
    /// Of the application's copies of the kernel's buffers, to and from the member. They depend on
    /// their sizes and on the caches as much as on the link.
    double copy_bytes_per_second(MemberId member) const;
    /// What the data sheets say of its speed, in any unit.
    double rated(MemberId member) const { return of(member).rated; }

    /// The same for a stretch, and for a partition's slowest share.
    double in_company(MemberId member, double from, double to) const {
        return in_company(member) * curve_.work_in(from, to);
    }
    double in_company(const Partition& partition) const;

    /// What a split takes beyond its longest share and its moves.
    const Estimate& overhead() const { return overhead_; }

    /// Shares that end together, for two members and as many more as help. The lead comes first.
    Partition balanced(double work_items, MemberMask excluded) const;

    const WorkCurve& curve() const { return curve_; }
    std::size_t axis() const { return axis_; }
    /// Where the work lies along another axis is not known.
    void turn_to(std::size_t axis);

    void forget_alone(MemberId member) { of(member).alone = {}; }
    void forget_company();

    SpeedLessons lessons() const;
    /// They must be for as many members.
    void recall(const SpeedLessons& lessons);

private:
    struct OnMember {
        double rated = 0;
        Estimate alone;
        Estimate in_company;
        double from = 0;
        double to = 0;
        bool was_excused = false;   ///< Its last time was put down to cold memory.
        double first_in_share = 0;  ///< Its time in a new share, until a second bears it out.
        Estimate copy_seconds;      ///< For each byte.
    };

    OnMember& of(MemberId member) { return members_[index_of(member)]; }
    const OnMember& of(MemberId member) const { return members_[index_of(member)]; }
    double by_data_sheet(MemberId member) const;
    double trust_in(MemberId member) const;
    double warm_seconds(MemberId member, double seconds, double expected, double cold_seconds);
    void observe_alone(const LaunchTiming& timing);
    void observe_company(const LaunchTiming& timing);
    void observe_member(MemberId member, double expected, const LaunchTiming& timing,
                        std::vector<WorkCurve::Correction>& corrections);

    const MachineCosts& machine_;
    double item_bytes_;  ///< Its buffers' bytes for each work-item.
    std::vector<OnMember> members_;
    WorkCurve curve_;
    Estimate overhead_;
    std::size_t axis_ = 0;
    bool is_known_ = false;
    bool is_sure_of_company_ = false;
    bool is_trusted_ = false;
};

}  // namespace yoke::scheduler
