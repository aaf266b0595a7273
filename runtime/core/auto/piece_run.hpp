#pragma once

#include "runtime/core/placement.hpp"
#include "runtime/core/share_submitter.hpp"

namespace yoke::runtime {

/// Runs a launch to its end in the pieces that `auto` planned, and tells it how they went. It may
/// block. False, with nothing done, if the buffers are mapped or the first member cannot start.
[[nodiscard]] bool run_in_pieces(const Launch& launch, const ShareSubmitter& submitter,
                                 const Placement& placement, Execution& execution);

}  // namespace yoke::runtime
