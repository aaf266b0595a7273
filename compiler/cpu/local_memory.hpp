#pragma once

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// Removes the barriers with no conflicting accesses on their two sides.
void remove_idle_barriers(llvm::Function& kernel, PassContext& context);

/// One thread runs a whole group, so its atomics on local memory need no lock. Expects the kernel
/// already vectorised, with the lanes of each atomic taking turns.
void lower_local_atomics(llvm::Function& kernel, PassContext& context);

/// Makes plain accesses of masked ones whose mask is a constant power of two of first lanes. The
/// last steps of a tree have these, and a masked store is slow to make and to read back.
void narrow_masked_accesses(llvm::Function& function);

}  // namespace yoke::compiler
