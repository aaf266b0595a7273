#pragma once

#include "compiler/vector/packet_values.hpp"

namespace yoke::compiler::packets {

/// One atomic operation can stand for those of all the lanes.
bool is_combinable(const llvm::AtomicRMWInst& atomic, const Shapes& shapes);

/// Runs a copy of any instruction for each active lane, in rising order. Returns the wide result,
/// or null if none is used.
llvm::Value* write_for_each_lane(PacketValues& values, llvm::Instruction& instruction, Mask mask);

/// The same, but faster, for a load, a store or an `atomicrmw`.
llvm::Value* write_access(PacketValues& values, llvm::Instruction& access, Mask mask);

}  // namespace yoke::compiler::packets
