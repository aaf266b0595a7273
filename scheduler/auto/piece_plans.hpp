#pragma once

#include "scheduler/auto/options.hpp"
#include "scheduler/auto/piece_dealer.hpp"

namespace yoke::scheduler {

/// Says when a launch should run in pieces. Each answer is null if it should not, or cannot.
class PiecePlanner {
public:
    using Answer = std::shared_ptr<const PiecePlan>;

    /// All must outlive it.
    PiecePlanner(const MachineCosts& machine, const KernelSpeeds& speeds, const Pricing& pricing,
                 LaunchView& view)
        : machine_(machine), speeds_(speeds), pricing_(pricing), view_(view) {}

    /// For a launch that may be long, while the other members' worth is unknown or they are not
    /// ready.
    Answer scouting(const Partition& partition) const;

    /// For an option that has been weighed: if its moves can be hidden behind its kernels, or if it
    /// is a split that is long enough to balance as it goes.
    Answer instead_of(const Option& option) const;

private:
    std::shared_ptr<PiecePlan> plan_for(const Partition& partition, std::size_t axis) const;
    Answer instead_of_whole(const Option& option) const;
    Answer instead_of_split(const Option& option) const;

    const MachineCosts& machine_;
    const KernelSpeeds& speeds_;
    const Pricing& pricing_;
    LaunchView& view_;
};

}  // namespace yoke::scheduler
