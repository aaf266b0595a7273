#pragma once

#include "compiler/cpu/group_function.hpp"
#include "compiler/vector/vectorise_kernel.hpp"

namespace yoke::compiler {

/// Sends whole cache lines of a buffer that is only written straight to memory, in launches that
/// touch more than the caches hold. That saves reading each line before it is overwritten.
///
/// Expects: coalesced code that LLVM will not tidy again, as it would merge the two versions.
void stream_stores(const GroupFunction& groups, Packet packet, PassContext& context);

/// Makes a masked store test each register's mask, and store plainly or not at all where it can.
/// It is for AMD's processors without AVX-512, whose masked stores take ten times as long.
void split_masked_stores(llvm::Function& function, const PassContext& context);

}  // namespace yoke::compiler
