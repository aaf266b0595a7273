#pragma once

#include "scheduler/auto/kernel_speeds.hpp"
#include "scheduler/auto/piece_dealer.hpp"
#include "scheduler/simulator/devices.hpp"

namespace yoke::scheduler {

/// Carries out one launch on a simulated machine, in one of the ways that the runtime has.
class LaunchReplay {
public:
    /// All must outlive it. `ready` is when the commands before it have ended.
    LaunchReplay(const Step& step, const RecordedKernel& kernel, Devices& devices, double ready)
        : step_(step), kernel_(kernel), devices_(devices), ready_(ready), end_(ready) {}

    void run_whole(MemberId member);
    /// `is_handed_over` if a thread must be woken to start it.
    void run_shares(const Split& split, bool is_handed_over);
    void run_queue(const Chunks& chunks);
    void run_pieces(const PiecePlan& plan);

    double end() const { return end_; }
    /// The shares or pieces, with their kernels' times.
    const std::vector<PieceTiming>& ran() const { return ran_; }
    bool was_split() const;

private:
    Share share_of(MemberId member, Range slabs) const;
    /// Returns when its kernel ends.
    double start(const Share& share, double fetched, bool is_in_company);
    double merge(const Split& split, double time);

    const Step& step_;
    const RecordedKernel& kernel_;
    Devices& devices_;
    double ready_;
    double end_;
    std::vector<PieceTiming> ran_;
};

}  // namespace yoke::scheduler
