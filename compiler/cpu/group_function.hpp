#pragma once

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

constexpr const char* entry_name = "yoke.entry";
/// Around each local variable, for kernels that run a little past an end.
constexpr std::uint64_t local_padding_bytes = 256;

/// A function that takes a kernel's arguments and then these, and runs part of a row of groups.
struct GroupFunction {
    llvm::Function& function;
    llvm::Value* launch;  ///< The NativeLaunch.
    llvm::Value* scratch;
    llvm::Value* first_x;
    llvm::Value* end_x;
};

/// Moves the kernel's body into a group function, erases the kernel, and adds the NativeEntry that
/// calls it. The entry block gets the private variables and the launch's values, and nothing else.
/// Of the work-item queries only the local ids and the group id along x remain.
GroupFunction make_group_function(llvm::Function& kernel);

/// Moves local variables and large private ones to scratch memory, and returns its size. It comes
/// after the optimiser, which can tell variables apart but not parts of one buffer.
std::uint64_t place_in_scratch(const GroupFunction& groups);

}  // namespace yoke::compiler
