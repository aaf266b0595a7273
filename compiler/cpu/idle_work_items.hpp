#pragma once

#include "compiler/cpu/kernel_ir.hpp"

/// Most steps of a tree leave most of the group idle, behind a guard such as `lane < stride`. Hints
/// around the guarded code outlast the vectoriser, and let a loop over packets stop early.
namespace yoke::compiler {

/// `void (i32 axis, i64 count)`: work-items from local id `count` on skip to the next `rejoin`.
constexpr const char* active_hint_name = "yoke.hint.active";
constexpr const char* rejoin_hint_name = "yoke.hint.rejoin";

/// Adds the hints to a kernel with barriers, before it is vectorised.
void hint_idle_work_items(llvm::Function& kernel, const PassContext& context);

inline bool is_hint(const llvm::Instruction& instruction) {
    return calls(instruction, active_hint_name) || calls(instruction, rejoin_hint_name);
}

/// The one hint that guards every effect of a region, whose first block is given. Null if none
/// does.
llvm::CallInst* hint_over(llvm::BasicBlock& entry, llvm::ArrayRef<llvm::BasicBlock*> blocks,
                          llvm::function_ref<bool(const llvm::Instruction&)> has_effect);

}  // namespace yoke::compiler
