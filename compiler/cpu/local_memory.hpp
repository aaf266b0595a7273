#pragma once

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// Removes the barriers with no conflicting accesses on their two sides.
void remove_idle_barriers(llvm::Function& kernel, PassContext& context);

/// One thread runs a whole group, so its atomics on local memory need no lock. Expects the kernel
/// already vectorised, with the lanes of each atomic taking turns.
void lower_local_atomics(llvm::Function& kernel, PassContext& context);

/// A masked store is slow to make and to read back. This narrows the accesses whose mask is a
/// constant run of first lanes, as in the last steps of a tree. Without mask registers, it also
/// makes a store to a local variable write the old values back, into the padding if need be.
void unmask_accesses(llvm::Function& function, const PassContext& context);

}  // namespace yoke::compiler
