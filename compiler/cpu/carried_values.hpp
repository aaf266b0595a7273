#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>

#include "compiler/cpu/barrier_regions.hpp"

namespace yoke::compiler {

/// How a value gets from the region that computes it to the ones that use it.
struct Carried {
    enum Way : std::uint8_t {
        recomputed,  ///< From its operands, which are constant, recomputed or kept once.
        once,        ///< In `slot`, for the whole group.
        per_packet,  ///< In `slot`, an array.
    };

    Way way = per_packet;
    llvm::BitVector live_at;  ///< By index of start.
    /// Values that are never live at the same start may share one.
    llvm::AllocaInst* slot = nullptr;
};

using CarriedValues = llvm::MapVector<llvm::Instruction*, Carried>;

/// Gives each packet its own copy of the private variables that are in use across a cut, and plans
/// for the values that are live across one. Those of the entry block need no carrying.
CarriedValues plan_carried_values(llvm::Function& function, Regions& regions,
                                  std::uint64_t packet_count, const PassContext& context);

}  // namespace yoke::compiler
