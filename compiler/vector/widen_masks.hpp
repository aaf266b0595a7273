#pragma once

#include "compiler/cpu/pass_context.hpp"

namespace llvm {
class Function;
}

namespace yoke::compiler {

/// Without mask registers, LLVM keeps a vector of i1 that outlives its block in narrow elements,
/// and packs and unpacks it at every use. This keeps it in 32-bit elements, as comparisons make it
/// and blends want it. It must come after the last InstCombine, which would undo it. It leaves
/// dead code behind.
void widen_masks(llvm::Function& function, const PassContext& context);

}  // namespace yoke::compiler
