#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/vector/packet_values.hpp"

namespace yoke::compiler::packets {

/// One atomic operation can stand for those of all the lanes.
bool is_combinable(const llvm::AtomicRMWInst& atomic, const Shapes& shapes);

/// Runs a copy of any instruction for each active lane, in rising order. Returns the wide result,
/// or null if none is used.
llvm::Value* write_for_each_lane(PacketValues& values, llvm::Instruction& instruction, Mask mask);

using Sequence = llvm::SmallSetVector<llvm::Instruction*, 8>;

/// If a block does little but scattered accesses: those and what depends on them, which are better
/// run in one loop over the lanes than in a loop each. Their results are used only in the block.
Sequence lane_by_lane_part(llvm::BasicBlock& block, const Shapes& shapes,
                           const PassContext& context);

/// Runs the whole sequence for one active lane after another.
void write_lane_by_lane(PacketValues& values, const Sequence& sequence, Mask mask);

/// Like write_for_each_lane, but faster, for a load, a store or an `atomicrmw`.
llvm::Value* write_access(PacketValues& values, llvm::Instruction& access, Mask mask);

}  // namespace yoke::compiler::packets
