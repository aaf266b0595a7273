#include "compiler/vector/column_walks.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/memory_effects.hpp"
#include "compiler/vector/kernel_graph.hpp"
#include "compiler/vector/order_loops.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;
using namespace packets;

/// Few enough streams for the prefetchers, and enough to be worth saving the loop's values.
constexpr std::uint64_t rows_at_a_time = 8;
constexpr std::uint64_t items_at_a_time = 2048;
/// In elements. Shorter steps stay within what the prefetchers follow.
constexpr std::uint64_t min_row_length = 256;

/// Whether anything that it is worked out from `matches`.
bool depends_on(const Value* value, function_ref<bool(const Value*)> matches) {
    SmallPtrSet<const Value*, 16> seen;
    for (SmallVector<const Value*> pending{value}; !pending.empty();) {
        const auto* step = dyn_cast<Instruction>(pending.pop_back_val());
        if (!step || !seen.insert(step).second) continue;
        if (matches(step)) return true;
        append_range(pending, step->operand_values());
    }
    return false;
}

bool is_local_id(const Value* value) {
    return calls(*value, local_id_name);
}

bool is_same_for_launch(const Value* value) {
    return !depends_on(value, [](const Value* step) {
        return is_local_id(step) || calls(*step, group_id_name) ||
               cast<Instruction>(step)->mayReadFromMemory();
    });
}

/// Stacked groups would share local memory, and could not wait for one another.
bool shares_nothing(Function& kernel) {
    return !talks_to_other_groups(kernel) && none_of(instructions(kernel), [](Instruction& step) {
        const Effects effects = effects_of(step);
        return is_barrier(step) || isa<AllocaInst>(step) || effects.reads.has_local() ||
               effects.writes.has_local();
    });
}

bool steps_by_rows(Value* address, const Loop& loop, ScalarEvolution& evolution) {
    if (!depends_on(address, is_local_id)) return false;
    // An unsigned index may wrap, which hides the step from the address's own expression.
    Value* index = address;
    if (auto* element = dyn_cast<GetElementPtrInst>(address)) {
        if (auto* widened = dyn_cast<ZExtInst>(element->getOperand(1)))
            index = widened->getOperand(0);
    }
    const auto* series = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(index));
    if (!series || series->getLoop() != &loop) return false;
    const auto* fixed = dyn_cast<SCEVConstant>(series->getStepRecurrence(evolution));
    return !fixed || fixed->getAPInt().abs().uge(min_row_length * (index == address ? 4 : 1));
}

bool walks_a_column(const Loop& loop, ScalarEvolution& evolution) {
    const auto* latch =
        loop.getLoopLatch() ? dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator()) : nullptr;
    if (!latch || !loop.getLoopPredecessor() || !loop.isInnermost() ||
        loop.getExitingBlock() != latch->getParent() || !streams_memory(loop) ||
        !is_same_for_launch(latch->getCondition())) {
        return false;
    }
    return any_of(loop.blocks(), [&](BasicBlock* block) {
        return any_of(*block, [&](Instruction& access) {
            Value* address = getLoadStorePointerOperand(&access);
            return address && steps_by_rows(address, loop, evolution);
        });
    });
}

/// Work-items that miss the loop do nothing more, so its barriers can wait for the others alone.
bool is_reached_by_all_with_work(const Loop& loop, const KernelGraph& graph) {
    return all_of(graph.order(), [&](BasicBlock* block) {
        const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
        if (succ_size(block) < 2 || loop.contains(block)) return true;
        if (branch && is_same_for_launch(branch->getCondition())) return true;
        const BlockSet later = reached(block, [](BasicBlock*) { return false; });
        const auto only_returns = [](BasicBlock* next) { return isa<ReturnInst>(next->front()); };
        return !later.contains(loop.getHeader()) ||
               (branch && any_of(successors(block), only_returns));
    });
}

/// Puts a loop with the barrier around the original, which then leaves after a few rows.
void pause_between_rows(const Loop& loop) {
    BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch();
    BasicBlock* before = loop.getLoopPredecessor();
    BasicBlock* outer = BasicBlock::Create(header->getContext(), "rows", header->getParent());
    BasicBlock* pause = SplitBlock(latch, latch->getTerminator());
    auto* repeat = cast<BranchInst>(pause->getTerminator());
    const bool stays_if = repeat->getSuccessor(0) == header;
    before->getTerminator()->replaceSuccessorWith(header, outer);
    repeat->replaceSuccessorWith(header, outer);
    IRBuilder<> builder(BranchInst::Create(header, outer));
    for (PHINode& phi : header->phis()) {
        phi.setIncomingValueForBlock(before, builder.Insert(phi.clone()));
        phi.replaceIncomingBlockWith(before, outer);
        phi.replaceIncomingBlockWith(pause, latch);
    }

    PHINode* count = PHINode::Create(builder.getInt64Ty(), 2, "", &header->front());
    latch->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(latch);
    Value* next = builder.CreateAdd(count, builder.getInt64(1));
    count->addIncoming(builder.getInt64(0), outer);
    count->addIncoming(next, latch);
    Value* stays = stays_if ? repeat->getCondition() : builder.CreateNot(repeat->getCondition());
    builder.CreateCondBr(
        builder.CreateAnd(stays, builder.CreateICmpULT(next, builder.getInt64(rows_at_a_time))),
        header, pause);
    builder.SetInsertPoint(repeat);
    call_barrier(builder);
}

void stack_groups(Function& kernel) {
    for (CallInst* id : calls_of(kernel, local_id_name)) {
        if (axis_of(*id) == 2) replace(*id, ConstantInt::get(id->getType(), 0));
    }
    for (CallInst* id : calls_of(kernel, group_id_name)) {
        if (axis_of(*id) != 0) continue;
        IRBuilder<> builder(id->getNextNode());
        Function* query = declare_query(*kernel.getParent(), local_id_name, builder.getInt32Ty());
        Value* own =
            builder.CreateAdd(id, builder.CreateCall(query, builder.getInt32(2)), "", true, true);
        id->replaceUsesWithIf(own, [own](const Use& use) { return use.getUser() != own; });
    }
}

}  // namespace

void order_column_walks(Function& kernel, PassContext& context) {
    auto& [x, y, z] = context.specialisation.local_size;
    if (!context.is_enabled("loop-order") || y * z != 1 || x == 1 || !shares_nothing(kernel))
        return;
    KernelGraph graph(kernel);
    if (std::distance(graph.loops.begin(), graph.loops.end()) != 1) return;
    const Loop& loop = **graph.loops.begin();
    {
        const TargetLibraryInfoImpl no_library;
        TargetLibraryInfo library(no_library);
        AssumptionCache assumptions(kernel);
        ScalarEvolution evolution(kernel, library, assumptions, graph.dominators, graph.loops);
        if (!walks_a_column(loop, evolution) || !is_reached_by_all_with_work(loop, graph)) return;
    }
    context.remarks.push_back({"loop-order", true, "neighbouring groups walk these rows together",
                               line_of(*loop.getLoopLatch()->getTerminator())});
    pause_between_rows(loop);
    z = std::max<std::uint64_t>(items_at_a_time / x, 1);
    context.stacks_groups = z > 1;
    if (context.stacks_groups) stack_groups(kernel);
}

}  // namespace yoke::compiler
