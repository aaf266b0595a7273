#pragma once

#include "runtime/core/concurrent_submitter.hpp"

namespace yoke::runtime {

/// Runs a queued split to its end: each of the `members`, which have whole copies of the buffers,
/// takes a share whenever it is free. Hold the StorageLock, with the execution clear.
Progress run_queue(const Launch& launch, const ShareSubmitter& submitter,
                   const scheduler::Split& queue, std::span<Member* const> members,
                   Execution& execution);

}  // namespace yoke::runtime
