#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// The arithmetic that leads from one work-item query to a value, which can be done again for
/// another answer: what address would a neighbour, or the next group, have here?
class QuerySlice {
public:
    QuerySlice(llvm::Value& value, const char* query, unsigned axis)
        : value_(value), query_(query), axis_(axis) {
        visit(value, 0);
    }

    bool depends_on_query() const { return depends_.lookup(&value_); }
    /// No phi, memory or division is among the value's inputs, and they are few.
    bool is_exact() const { return is_exact_; }

    /// Emits the value as it would be with `answer(query)` in the query's place. It never traps.
    llvm::Value* emit(llvm::IRBuilder<>& builder,
                      llvm::function_ref<llvm::Value*(llvm::Value*)> answer) const {
        llvm::DenseMap<llvm::Value*, llvm::Value*> copies;
        for (llvm::Instruction* step : steps_) {
            if (is_query(*step)) {
                copies[step] = answer(step);
                continue;
            }
            llvm::Instruction* copy = step->clone();
            for (llvm::Use& operand : copy->operands()) {
                if (llvm::Value* changed = copies.lookup(operand)) operand.set(changed);
            }
            copies[step] = builder.Insert(copy);
        }
        return depends_on_query() ? copies[&value_] : &value_;
    }

private:
    static constexpr unsigned max_depth = 32;

    bool is_query(const llvm::Instruction& step) const {
        return calls(step, query_) && axis_of(llvm::cast<llvm::CallInst>(step)) == axis_;
    }

    bool visit(llvm::Value& value, unsigned depth) {
        auto* step = llvm::dyn_cast<llvm::Instruction>(&value);
        if (step == nullptr || depends_.count(step) > 0) return depends_.lookup(step);
        const bool is_opaque = llvm::isa<llvm::PHINode>(step) || step->mayReadOrWriteMemory() ||
                               step->isIntDivRem() || depth == max_depth;
        is_exact_ &= !is_opaque;
        bool depends = is_query(*step);
        for (llvm::Value* operand : step->operand_values())
            depends |= !is_opaque && visit(*operand, depth + 1);
        if (depends) steps_.push_back(step);
        return depends_[step] = depends;
    }

    llvm::Value& value_;
    const char* query_;
    unsigned axis_;
    bool is_exact_ = true;
    llvm::DenseMap<const llvm::Value*, bool> depends_;
    std::vector<llvm::Instruction*> steps_;  ///< Operands first.
};

}  // namespace yoke::compiler
