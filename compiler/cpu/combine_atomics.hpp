#pragma once

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// Gathers a run of groups' atomic updates in a table of the thread's own, and applies each total
/// once. Locked instructions on a line that all cores want cost a hundred cycles each.
///
/// Expects: coalesced code. It takes buffers that the kernel only updates, with one commutative
/// operation whose results it does not use, so that nothing can tell when an update lands.
void combine_atomics(llvm::Function& function, PassContext& context);

}  // namespace yoke::compiler
