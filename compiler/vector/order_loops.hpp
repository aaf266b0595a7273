#pragma once

#include "compiler/cpu/pass_context.hpp"

namespace llvm {
class Function;
class IRBuilderBase;
class Loop;
}  // namespace llvm

namespace yoke::compiler {

/// Makes a group take a strided loop breadth-first, so that it reads memory in order.
///
///     for (i = id; i < n; i += step) body(i);
///
/// becomes
///
///     for (i = id; every work-item has two more iterations; i += step) { body(i); barrier(); }
///     for (; i < n; i += step) body(i);
///
/// The first loop's condition is the same for the whole group. It runs before vectorise_kernel.
void order_loops(llvm::Function& kernel, PassContext& context);

/// Whether the loop moves through global memory, and does little enough else to gain by a new
/// order.
bool streams_memory(const llvm::Loop& loop);

void call_barrier(llvm::IRBuilderBase& builder);

}  // namespace yoke::compiler
