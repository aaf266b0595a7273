#pragma once

#include "compiler/summary/kernel_summary.hpp"

namespace llvm {
class Instruction;
}

namespace yoke::compiler {

struct MemoryEffect;

/// The floating-point type of everything that one of an instruction's effects stores.
StoredType type_stored_by(const llvm::Instruction& instruction, const MemoryEffect& effect);

}  // namespace yoke::compiler
