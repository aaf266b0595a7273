#pragma once

#include "scheduler/auto/kernel_speeds.hpp"
#include "scheduler/auto/launch_view.hpp"

namespace yoke::scheduler {

/// One way to run a launch, and its costs in seconds.
struct Option {
    Place place = 0;
    const std::shared_ptr<const Partition>* partition = nullptr;  ///< Null to run whole.

    double run = 0;      ///< Launching, kernels and merges.
    double wait = 0;     ///< For other queues' commands.
    double traffic = 0;  ///< The application's recent transfers, had the data been there.

    // These are known once the option has been weighed.
    LaunchView::Plan plan;
    double fetch = 0;  ///< Bringing what is missing.
    double touch = 0;  ///< Touching memory for the first time.
    double back = 0;   ///< Bringing the results to the lead, should the move prove a mistake.

    MemberId member() const { return static_cast<MemberId>(place); }
    double steady() const { return run + wait + traffic; }
    double moves() const { return fetch + touch + back; }
};

/// The cost model: prices the ways to run one launch.
class Pricing {
public:
    /// All must outlive it. `traffic` is for each launch.
    Pricing(const MachineCosts& machine, const KernelSpeeds& speeds, LaunchView& view,
            const HostTraffic& traffic)
        : machine_(machine), speeds_(speeds), view_(view), traffic_(traffic) {}

    /// Both take nanoseconds, and look at neither footprints nor where the data is.
    Option whole(MemberId member) const;
    Option split(const std::shared_ptr<const Partition>& partition) const;

    /// Each fills in the rest. The second takes the option's plan, which must have shares.
    void weigh_whole(Option& option) const;
    void weigh_split(Option& option) const;

    double traffic_seconds(const Option& option, const HostTraffic& traffic) const;
    double fetch_seconds(const Share& share) const;
    /// From one member to another, were none of it there.
    double seconds_to_move_all(MemberId from, MemberId to) const;
    double all_bytes() const;

    /// What a split costs beside its kernels, until that has been measured.
    static constexpr double assumed_overhead_seconds = 60e-6;

private:
    double overhead_seconds(const Partition& partition) const;
    double touch_seconds(const Share& share) const;
    double back_seconds(const Share& share, double fetch) const;

    const MachineCosts& machine_;
    const KernelSpeeds& speeds_;
    LaunchView& view_;
    const HostTraffic& traffic_;
};

}  // namespace yoke::scheduler
