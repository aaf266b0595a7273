#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler::packets {

using BlockSet = llvm::SmallPtrSet<llvm::BasicBlock*, 16>;

/// A kernel's control flow. The function must not change while this lives.
class KernelGraph {
public:
    explicit KernelGraph(llvm::Function& kernel);

    /// Every cycle is a simplified loop, and every block leads to the one return.
    bool is_regular() const;

    /// Blocks come after their predecessors, back edges aside, and a loop's blocks are together.
    const std::vector<llvm::BasicBlock*>& order() const { return order_; }
    unsigned position(const llvm::BasicBlock* block) const { return positions_.lookup(block); }

    /// The first block that every path from this one leads to.
    llvm::BasicBlock* next_meeting(llvm::BasicBlock* block) const {
        return post_dominators.getNode(block)->getIDom()->getBlock();
    }

    llvm::Function& function;
    llvm::DominatorTree dominators;
    llvm::PostDominatorTree post_dominators;
    llvm::LoopInfo loops;

private:
    void append(const llvm::Loop* loop, llvm::ArrayRef<llvm::BasicBlock*> blocks);

    std::vector<llvm::BasicBlock*> order_;
    llvm::DenseMap<const llvm::BasicBlock*, unsigned> positions_;
};

/// Stands for the index of a work-item in its packet, until the packet is written.
inline constexpr llvm::StringLiteral lane_query = "yoke.lane";
inline constexpr llvm::StringLiteral math_prefix = "yoke.math.";

inline llvm::StringRef callee_name(const llvm::Value* value) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
    return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

inline bool is_barrier(const llvm::Instruction& instruction) {
    return calls(instruction, barrier_name);
}

inline bool is_query(const llvm::Value* value, llvm::StringRef name, unsigned axis) {
    return calls(*value, name) && axis_of(llvm::cast<llvm::CallInst>(*value)) == axis;
}

inline unsigned component_count(const llvm::Type* type) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector ? vector->getNumElements() : 1;
}

bool has_barrier(const llvm::BasicBlock* block);

/// The blocks that can run from `first` on, without entering one that `stops`.
BlockSet reached(llvm::ArrayRef<llvm::BasicBlock*> first,
                 llvm::function_ref<bool(llvm::BasicBlock*)> stops);

/// Calls the version of `original`'s `yoke.math` function that fits the types given.
llvm::Value* call_math(llvm::IRBuilder<>& builder, const llvm::CallInst& original,
                       llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace yoke::compiler::packets
