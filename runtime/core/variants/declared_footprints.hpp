#pragma once

#include <string>

#include "compiler/summary/footprint.hpp"
#include "runtime/core/variants/operation_call.hpp"

namespace yoke::runtime {

/// What a box of tiles touches, for each of the operands.
std::vector<compiler::Footprint> declared_footprints(const OperationCall& call,
                                                     std::size_t operand_count,
                                                     const scheduler::GroupBox& tiles);

/// Whether those tiles can do without the operand. It is false unless the call has a partition:
/// only then does a client keep a buffer for one member, which the others need no room for.
bool leaves_alone(const OperationCall& call, std::size_t operand, const scheduler::GroupBox& tiles);

/// The member's tiles in the call's partition, or all if it has no part in one.
scheduler::GroupBox partition_tiles(const OperationCall& call, const scheduler::GroupBox& all_tiles,
                                    scheduler::MemberId member);

/// Appends all of the call that they depend on.
void append_accesses(std::string& key, const OperationCall& call);

}  // namespace yoke::runtime
