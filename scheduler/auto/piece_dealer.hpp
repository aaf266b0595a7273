#pragma once

#include "scheduler/auto/work_curve.hpp"
#include "scheduler/split.hpp"

namespace yoke::scheduler {

/// A launch whose shares are settled while it runs.
struct PiecePlan {
    struct Hand {
        MemberId member{};
        double part = 1;     ///< Of the slabs, at first.
        double seconds = 1;  ///< For the whole launch.
        std::uint64_t least_slabs = 1;
    };

    std::vector<Hand> hands;  ///< In the order of their slabs. The first sees the launch through.
    std::size_t axis = 0;
    std::uint64_t slabs = 1;
    WorkCurve curve;
    /// The first member starts alone, and the others join if the launch proves long. The hands'
    /// times are then only in proportion.
    bool is_scouting = false;
    double least_seconds_for_help = 0;
};

/// Deals a launch out in shrinking pieces. Each member works through a stretch of its own, towards
/// its neighbour's, and then takes from whichever has most left. Not thread-safe.
class PieceDealer {
public:
    /// Only the first hand has joined.
    explicit PieceDealer(PiecePlan plan);

    void join(MemberId member) { hand_of(member).has_joined = true; }
    /// For one that will take no more, or will never join.
    void leave(MemberId member);
    /// Whether enough is left to repay a member's joining.
    bool wants_help() const;

    /// Empty if the member should take no more, or none until its running piece has ended.
    Range deal(MemberId member);
    /// `seconds` is the time by which the piece held the member up, with its moves.
    void observe(MemberId member, Range piece, double seconds);
    /// For a piece that will not run.
    void take_back(MemberId member, Range piece);

    /// What has not been dealt or was taken back, which is then nobody's.
    std::vector<Range> take_rest();

private:
    struct Hand {
        MemberId member{};
        Range own;  ///< What is left of its stretch.
        bool goes_backwards = false;
        std::uint64_t least_slabs = 1;
        double planned_rate = 0;  ///< Only in proportion.
        double rate = 0;          ///< Work in a second.
        double running_work = 0;
        double last_work = 0;
        unsigned running = 0;
        bool is_measured = false;
        bool has_joined = false;
        bool has_left = false;
    };

    Hand& hand_of(MemberId member);
    double work_in(Range slabs) const;
    double work_left() const;
    double wanted_work(const Hand& hand) const;
    Range piece_of(const Hand& owner, bool from_back, double work, std::uint64_t least) const;
    bool others_would_end_sooner(const Hand& hand, double work, double Hand::*rate) const;

    PiecePlan plan_;
    std::vector<Hand> hands_;
    std::vector<Range> taken_back_;
    bool knows_times_;
};

}  // namespace yoke::scheduler
