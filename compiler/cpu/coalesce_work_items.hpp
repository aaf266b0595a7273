#pragma once

#include "compiler/cpu/group_function.hpp"
#include "compiler/vector/vectorise_kernel.hpp"

namespace yoke::compiler {

/// Turns a body that does one packet's work into one that runs whole groups: each region between
/// barriers becomes a loop over the packets. A work-item that has finished counts as arrived at
/// every barrier, and so does one that waits at another barrier.
///
/// With `emulate_lockstep`, packets are single work-items, and a warp of 32 makes each volatile
/// access before any of it makes the next.
void coalesce_work_items(const GroupFunction& groups, Packet packet, bool emulate_lockstep,
                         PassContext& context);

}  // namespace yoke::compiler
