#pragma once

#include "compiler/vector/working_copy.hpp"

namespace yoke::compiler::packets {

/// The packet in which the kernel is estimated to run fastest, which may be a single work-item.
/// `graph` is the copy's.
Packet choose_packet(llvm::Function& kernel, WorkingCopy& copy, const KernelGraph& graph,
                     const PassContext& context);

}  // namespace yoke::compiler::packets
