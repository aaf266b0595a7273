#pragma once

#include "compiler/vector/kernel_graph.hpp"
#include "compiler/vector/vectorise_kernel.hpp"

namespace yoke::compiler::packets {

/// What becomes of OpenCL's vector types. Components kept apart waste no lanes on `dot` or `.x`.
/// Vectors kept whole lie in registers as they do in memory, so loads and stores shuffle nothing.
enum class Vectors : std::uint8_t { apart, whole };

/// A copy of a kernel in the form that the analysis expects: indices in scalars, two-way
/// branches, one return, and simplified loops in LCSSA form. Private variables have room for a
/// whole packet. The copy leaves the module when this is destroyed.
class WorkingCopy {
public:
    WorkingCopy(llvm::Function& kernel, Vectors vectors);
    ~WorkingCopy();
    WorkingCopy(const WorkingCopy&) = delete;
    WorkingCopy& operator=(const WorkingCopy&) = delete;

    llvm::Function& function() const { return *function_; }

    /// For one work-item.
    std::uint64_t private_bytes() const;

    /// Lays the private variables out for so many lanes. It may be called again.
    void set_lanes(unsigned lanes);

    /// Makes the lanes past the local size return at once.
    void guard_local_size(unsigned axis, std::uint64_t local_size);

private:
    void widen_variable(llvm::AllocaInst& variable, llvm::Value* lane, llvm::Value* lane_count);
    void unify_exits();

    llvm::Function* function_;
    std::vector<std::pair<llvm::WeakVH, std::uint64_t>> variable_bytes_;
    std::vector<llvm::Use*> lane_count_uses_;
};

/// Turns the stack slots of a packet's function into registers, and drops the unused forms.
void make_registers(llvm::Function& function);

}  // namespace yoke::compiler::packets
