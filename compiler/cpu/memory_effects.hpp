#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// A set of the things that a kernel's pointers point into.
struct Objects {
    llvm::SmallPtrSet<const llvm::Value*, 4> named;  ///< Pointer arguments and variables.
    bool any_global = false;
    bool any_local = false;
    bool any_private = false;

    void add(const Objects& other);
    bool has_global() const;
    bool has_local() const;
    bool has_private() const;
    /// Whether the two may share a byte of global or local memory.
    bool overlaps(const Objects& other, const PassContext& context) const;
};

/// What a pointer, or a vector of them, may point into.
Objects objects_of(const llvm::Value& pointer);

struct Effects {
    Objects reads;
    Objects writes;

    void add(const Effects& other);
    /// Whether the order of the two matters when different work-items have them.
    bool conflicts_with(const Effects& other, const PassContext& context) const;
};

/// A barrier has none of its own.
Effects effects_of(const llvm::Instruction& instruction);

/// Whether the kernel may pass data to or from other groups while it runs, by way of fences,
/// volatile accesses or the results of atomics.
bool talks_to_other_groups(const llvm::Function& kernel);

}  // namespace yoke::compiler
