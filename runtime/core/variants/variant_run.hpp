#pragma once

#include "runtime/core/launch.hpp"

namespace yoke::runtime {

/// Submits the steps that compute a box of an operation's tiles, as the execution's next ticket. If
/// it throws ApiError, no operand has changed.
const Ticket& submit_variant(const Launch& launch, Member& member, const scheduler::GroupBox& tiles,
                             std::span<const BoundArgument> operands, Execution& execution);

}  // namespace yoke::runtime
