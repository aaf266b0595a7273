#pragma once

#include <string>

#include "compiler/summary/footprint.hpp"
#include "runtime/core/variants/operation_call.hpp"

namespace yoke::runtime {

/// What a box of tiles touches, for each of the operands.
std::vector<compiler::Footprint> declared_footprints(const OperationCall& call,
                                                     std::size_t operand_count,
                                                     const scheduler::GroupBox& tiles);

/// Appends all of the call that they depend on.
void append_accesses(std::string& key, const OperationCall& call);

}  // namespace yoke::runtime
