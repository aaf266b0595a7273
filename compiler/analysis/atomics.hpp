#pragma once

#include "compiler/summary/footprint.hpp"

namespace llvm {
class Instruction;
}

namespace yoke::compiler {

/// What an atomic built-in or instruction of a flattened kernel does. It is `ordered` unless it
/// commutes with others of its kind, orders no other memory, and nothing comes of its result.
AtomicOperation operation_of_atomic(const llvm::Instruction& atomic);

}  // namespace yoke::compiler
