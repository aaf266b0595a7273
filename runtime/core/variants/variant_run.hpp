#pragma once

#include "runtime/core/launch.hpp"

namespace yoke::runtime {

/// A step failed after others had changed the operands. It is no ApiError, since a share that
/// throws one of those is taken to have done nothing.
class UnfinishedVariant : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Submits the steps that compute a box of an operation's tiles, as the execution's next ticket. If
/// it throws ApiError, no operand has changed.
const Ticket& submit_variant(const Launch& launch, Member& member, const scheduler::GroupBox& tiles,
                             std::span<const BoundArgument> operands, Execution& execution);

}  // namespace yoke::runtime
