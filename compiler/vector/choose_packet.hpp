#pragma once

#include "compiler/vector/working_copy.hpp"

namespace yoke::compiler::packets {

struct Estimate {
    Packet packet;
    double cost = 0;  ///< For one work-item.
};

/// The kernel as it stands, run one work-item at a time.
Estimate scalar_estimate(llvm::Function& kernel, const PassContext& context);

/// The packet in which the copy is estimated to run fastest, or `best` if none beats that.
/// `graph` is the copy's.
Estimate choose_packet(WorkingCopy& copy, const KernelGraph& graph, const PassContext& context,
                       Estimate best);

}  // namespace yoke::compiler::packets
