#pragma once

namespace llvm {
class Function;
}

namespace yoke::compiler {

/// Inlines helpers, moves private variables into registers, drops branches that constants rule out,
/// and puts loops in simplified and closed form. No optimiser runs, so nothing is concluded from
/// undefined behaviour and the accesses to buffers stay as the user wrote them.
///
/// Afterwards, arguments passed by value are only ever read. Calls to defined functions remain
/// where they are recursive or the kernel has grown too large.
void flatten_kernel(llvm::Function& kernel);

}  // namespace yoke::compiler
