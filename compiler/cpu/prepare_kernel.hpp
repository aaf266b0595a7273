#pragma once

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// Inlines the program's own functions into the kernel and drops the rest of the module. Throws
/// Unsupported for recursion, inline assembly and mutable program-scope variables.
llvm::Function& isolate_kernel(llvm::Module& module, const std::string& name);

/// Whether the kernel counts on a warp's lockstep. Expects the built-ins not yet lowered.
bool leans_on_lockstep(llvm::Function& kernel, PassContext& context);

/// Keeps the optimiser from merging or reordering the accesses that lockstep orders.
void make_local_accesses_volatile(llvm::Function& kernel);

/// Inlines the built-ins, and removes the ways in which a kernel that runs on a GPU would trap.
void inline_builtins(llvm::Function& kernel, PassContext& context);

/// Tells LLVM the ranges of the work-item queries. Small global ids are opaque, with a range of
/// their own, from `inline_builtins` until `expand_global_ids`.
void bound_queries(llvm::Function& kernel, PassContext& context);
void expand_global_ids(llvm::Function& kernel, const PassContext& context);

/// Marks the pointer arguments that share no memory. Does nothing while barriers remain, since LLVM
/// would move such an argument's accesses across them.
void mark_distinct_arguments(llvm::Function& kernel, const PassContext& context);

/// Whether nothing that the kernel does depends on how the launch is cut into groups. It comes
/// before inline_builtins, which makes the local size a constant.
bool is_blind_to_groups(const llvm::Function& kernel);

}  // namespace yoke::compiler
