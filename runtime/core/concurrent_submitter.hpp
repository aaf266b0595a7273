#pragma once

#include "runtime/core/share_submitter.hpp"
#include "runtime/core/tracing.hpp"

namespace yoke::runtime {

/// The shares are without their accesses.
struct Progress {
    scheduler::Split ran;  ///< The execution has a ticket for each.
    std::vector<scheduler::Share> left;
};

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

    /// The same, for a share that nothing else runs beside. It waits for it, or else leaves it.
    void run_or_leave(const scheduler::Share& share);

    const Progress& progress() const { return progress_; }

private:
    void forget_users() const;

    const ShareSubmitter& submitter_;
    Execution& execution_;
    Progress progress_;
    trace::CommandRecord* traced_command_ = trace::current_command();
};

}  // namespace yoke::runtime
