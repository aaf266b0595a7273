#pragma once

#include "runtime/core/share_submitter.hpp"

namespace yoke::runtime {

/// Runs a queued split to its end: each of the `members`, which have whole copies of the buffers,
/// takes a share whenever it is free. Hold the StorageLock, with the execution clear.
///
/// Returns the shares as they ran, without their accesses. The execution has a ticket for each.
scheduler::Split run_queue(const Launch& launch, const ShareSubmitter& submitter,
                           const scheduler::Split& queue, std::span<Member* const> members,
                           Execution& execution);

}  // namespace yoke::runtime
