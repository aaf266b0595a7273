#pragma once

#include "runtime/core/placement.hpp"
#include "runtime/core/share_submitter.hpp"

namespace yoke::runtime {

/// Runs a launch as the shares of a split, and merges their copies. It may block.
///
/// Returns nothing, with a ticket for each share in the execution. Or it returns what stood in the
/// way, with the buffers fit for the launch to run whole.
std::string_view run_split(const Launch& launch, const ShareSubmitter& submitter,
                           const Placement& placement, Execution& execution);

}  // namespace yoke::runtime
