#pragma once

#include "runtime/core/share_submitter.hpp"
#include "runtime/core/tracing.hpp"

namespace yoke::runtime {

/// Submits parts of one launch while others of its parts are running, to members that have whole
/// copies of the buffers. Hold the StorageLock, with the execution clear, for as long as it lives.
/// Any thread may use it, one at a time.
class ConcurrentSubmitter {
public:
    /// Waits for every earlier use of the buffers.
    ConcurrentSubmitter(const ShareSubmitter& submitter, std::size_t axis, Execution& execution);
    ConcurrentSubmitter(const ConcurrentSubmitter&) = delete;
    ConcurrentSubmitter& operator=(const ConcurrentSubmitter&) = delete;
    ~ConcurrentSubmitter();

    /// The share must touch nothing that a part still running on another member writes, nor write
    /// what it touches. Its data moves beside the member's earlier parts. Throws ApiError.
    Ticket submit(const scheduler::Share& share);

    /// The parts so far, without their accesses. The execution has a ticket for each.
    const scheduler::Split& ran() const { return ran_; }

private:
    void forget_users() const;

    const ShareSubmitter& submitter_;
    Execution& execution_;
    scheduler::Split ran_;
    trace::CommandRecord* traced_command_ = trace::current_command();
};

}  // namespace yoke::runtime
