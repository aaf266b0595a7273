#pragma once

#include "compiler/vector/vectorise_kernel.hpp"

/// Kernels for GPUs stage global data in local memory, a tile at a time.
namespace yoke::compiler {

/// Reads global memory directly where a local array only holds a copy of it.
///
///     tile[l] = a[base + l]; barrier(); use(tile[k])  ->  use(a[base + k])
///
/// Declines when anything may write the source, when `k` may be outside the group, and when the
/// copy is read in a loop, where a compact copy is the faster. The barrier is left to a later pass.
void forward_local_copies(llvm::Function& kernel, PassContext& context);

/// A tile takes a line or two from each of many rows, which the processor does not foresee. This
/// prefetches the lines that a later group will use. Expects the kernel already vectorised.
void prefetch_tiles(llvm::Function& kernel, Packet packet, PassContext& context);

}  // namespace yoke::compiler
