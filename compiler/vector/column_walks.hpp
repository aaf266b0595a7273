#pragma once

#include "compiler/cpu/pass_context.hpp"

namespace llvm {
class Function;
}

namespace yoke::compiler {

/// Makes work-items that each walk down a column take a few rows at a time, so that together they
/// read along the rows.
///
///     for (row = 0; row < rows; ++row) sum += a[row * n + id];
///
/// gains a barrier after every eighth iteration. One group spans too little of a row, so
/// neighbouring groups are stacked along the unused third axis and run as one. The context says so.
///
/// It takes one-dimensional groups that share nothing, and runs before vectorise_kernel.
void order_column_walks(llvm::Function& kernel, PassContext& context);

}  // namespace yoke::compiler
