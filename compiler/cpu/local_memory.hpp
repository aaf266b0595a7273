#pragma once

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// Removes the barriers with no conflicting accesses on their two sides.
void remove_idle_barriers(llvm::Function& kernel, PassContext& context);

/// One thread runs a whole group, so its atomics on local memory need no lock. Expects the kernel
/// already vectorised, with the lanes of each atomic taking turns.
void lower_local_atomics(llvm::Function& kernel, PassContext& context);

}  // namespace yoke::compiler
