#pragma once

#include "compiler/cpu/pass_context.hpp"

namespace llvm {
class Function;
}

namespace yoke::compiler {

/// The work-items that one run of a kernel's body stands for: `lanes` neighbours along `axis`.
struct Packet {
    unsigned lanes = 1;
    unsigned axis = 0;
};

/// Rewrites the kernel, in place, so that one run does the work of a packet. `yoke.local_id(axis)`
/// then means the packet's first lane, and is a multiple of `lanes`; the kernel itself masks off
/// lanes past the local size. A packet reaches a barrier as one. Returns one lane, with the kernel
/// still right for single work-items, when it declines.
///
/// With `needs_lockstep`, each volatile access is made for a whole warp of 32 before the next is.
Packet vectorise_kernel(llvm::Function& kernel, bool needs_lockstep, PassContext& context);

}  // namespace yoke::compiler
