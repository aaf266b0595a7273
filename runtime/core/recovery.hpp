#pragma once

#include "runtime/core/eligibility.hpp"
#include "runtime/core/reservation.hpp"

namespace yoke::runtime {

/// Only a driver fails work that it has taken. Such a split is waited for with its buffers locked,
/// so that nothing builds on a share that fails.
bool may_lose_a_member(const Launch& launch, const scheduler::Split& split);

/// Where a launch's data was before it started, so that the groups of a member that is lost can run
/// again from the copies that they left alone. Hold the StorageLock for as long as it lives.
class Checkpoint {
public:
    Checkpoint(const Launch& launch, const ShareSubmitter& submitter, Execution& execution);

    /// Waits for the shares that `ran`, for each of which the execution has a ticket. Returns those
    /// whose results are gone, and then those that were `left`. The former's tickets are dropped.
    ///
    /// Throws LossError if the whole launch must. All that it has spoilt is then recorded as lost.
    std::vector<scheduler::Share> wait_for(std::span<const scheduler::Share> ran,
                                           std::span<const scheduler::Share> left = {});

private:
    bool has_left_results(const Ticket& ticket) const;
    scheduler::Share with_accesses(const scheduler::Share& share) const;
    void go_back(std::span<const scheduler::Share> kept, std::span<const scheduler::Share> failed);

    const Launch& launch_;
    const ShareSubmitter& submitter_;
    Execution& execution_;
    std::vector<Storage::Record> records_;
};

/// Runs shares that their members refused or lost, one after another and to their ends, on the best
/// member that takes them. Groups may run in any order, so they can follow the launch's others.
void run_elsewhere(const Launch& launch, std::span<const scheduler::Share> shares,
                   Refusers refusers, Reservation& reservation, Execution& execution);

}  // namespace yoke::runtime
