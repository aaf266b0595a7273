#include "compiler/cpu/idle_work_items.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace yoke::compiler {
namespace {

using namespace llvm;

bool has_barrier(const BasicBlock* block) {
    return any_of(*block,
                  [](const Instruction& instruction) { return calls(instruction, barrier_name); });
}

bool has_barrier_between(const BasicBlock* first, const BasicBlock* last) {
    df_iterator_default_set<const BasicBlock*> seen;
    seen.insert(last);
    return any_of(depth_first_ext(first, seen), has_barrier);
}

/// Whether a value seems the same for the whole group. The coalescer makes sure.
bool seems_uniform(const Value& value, const LoopInfo& loops) {
    SmallPtrSet<const Value*, 16> seen;
    for (SmallVector<const Value*> pending{&value}; !pending.empty();) {
        const auto* instruction = dyn_cast<Instruction>(pending.pop_back_val());
        if (instruction == nullptr || !seen.insert(instruction).second) continue;
        const BasicBlock* block = instruction->getParent();
        const bool is_counter = isa<PHINode>(instruction) && loops.isLoopHeader(block);
        if (calls(*instruction, local_id_name) || isa<AllocaInst>(instruction) ||
            instruction->mayWriteToMemory() || (isa<PHINode>(instruction) && !is_counter)) {
            return false;
        }
        append_range(pending, instruction->operand_values());
    }
    return true;
}

/// `start` plus a local id times `step`, wrapping in their one type.
struct LinearIndex {
    unsigned axis;
    Value* step;
    Value* start;
};

/// Takes an integer apart, and emits the code for the parts.
std::optional<LinearIndex> linear_index(Value& value, const LoopInfo& loops, IRBuilder<>& builder,
                                        unsigned depth = 0) {
    constexpr unsigned max_depth = 8;
    Type* type = value.getType();
    if (calls(value, local_id_name)) {
        return LinearIndex{axis_of(cast<CallInst>(value)), ConstantInt::get(type, 1),
                           ConstantInt::get(type, 0)};
    }
    if (!isa<TruncInst, BinaryOperator>(value) || depth == max_depth) return std::nullopt;
    auto& operation = cast<Instruction>(value);
    Value* inner = operation.getOperand(0);
    Value* other = operation.getOperand(operation.getNumOperands() - 1);
    if (operation.isCommutative() && seems_uniform(*inner, loops)) std::swap(inner, other);
    if (!isa<TruncInst>(value) && !seems_uniform(*other, loops)) return std::nullopt;
    const std::optional<LinearIndex> index = linear_index(*inner, loops, builder, depth + 1);
    if (!index) return std::nullopt;
    const auto& [axis, step, start] = *index;
    switch (operation.getOpcode()) {
        case Instruction::Trunc:
            return LinearIndex{axis, builder.CreateTrunc(step, type),
                               builder.CreateTrunc(start, type)};
        case Instruction::Mul:
            return LinearIndex{axis, builder.CreateMul(step, other),
                               builder.CreateMul(start, other)};
        case Instruction::Shl:
            return LinearIndex{axis, builder.CreateShl(step, other),
                               builder.CreateShl(start, other)};
        case Instruction::Sub: return LinearIndex{axis, step, builder.CreateSub(start, other)};
        case Instruction::Or:
            if (!haveNoCommonBitsSet(inner, other, operation.getModule()->getDataLayout()))
                return std::nullopt;
            [[fallthrough]];
        case Instruction::Add: return LinearIndex{axis, step, builder.CreateAdd(start, other)};
        default: return std::nullopt;
    }
}

/// How many ids make `step * id + start` less than `bound`, or all if that sum may wrap.
Value* count_below(IRBuilder<>& builder, Value* step, Value* start, Value* bound,
                   std::uint64_t size) {
    const auto extreme = [&](Intrinsic::ID id, Value* value, std::uint64_t other) {
        return builder.CreateBinaryIntrinsic(id, value, builder.getInt64(other));
    };
    const std::uint64_t limit = std::uint64_t{1}
                                << (std::min(step->getType()->getIntegerBitWidth(), 32U) - 1);
    step = extreme(Intrinsic::umin, builder.CreateZExt(step, builder.getInt64Ty()), limit);
    start = extreme(Intrinsic::umin, builder.CreateZExt(start, builder.getInt64Ty()), limit);
    Value* last = builder.CreateAdd(builder.CreateMul(step, builder.getInt64(size - 1)), start);
    Value* rises = builder.CreateAnd(builder.CreateIsNotNull(step),
                                     builder.CreateICmpULT(last, builder.getInt64(limit)));
    Value* room = extreme(Intrinsic::smax, builder.CreateSub(bound, start), 0);
    step = extreme(Intrinsic::umax, step, 1);
    Value* count = builder.CreateUDiv(
        builder.CreateAdd(room, builder.CreateSub(step, builder.getInt64(1))), step);
    return builder.CreateSelect(rises, extreme(Intrinsic::umin, count, size),
                                builder.getInt64(size));
}

/// The first value past those that pass `value PREDICATE bound`, brought within 0 and 2^32.
Value* end_of_passing(IRBuilder<>& builder, CmpInst::Predicate predicate, Value* bound) {
    Value* wide = builder.CreateIntCast(bound, builder.getInt64Ty(), CmpInst::isSigned(predicate));
    if (CmpInst::isSigned(predicate))
        wide = builder.CreateBinaryIntrinsic(Intrinsic::smax, wide, builder.getInt64(0));
    wide = builder.CreateBinaryIntrinsic(Intrinsic::umin, wide, builder.getInt64(UINT32_MAX));
    return builder.CreateAdd(wide, builder.getInt64(ICmpInst::isLT(predicate) ? 0 : 1));
}

void call_hint(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> arguments) {
    SmallVector<Type*> types;
    for (const Value* argument : arguments) types.push_back(argument->getType());
    CallInst* call =
        builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                               name, FunctionType::get(builder.getVoidTy(), types, false)),
                           arguments);
    call->setOnlyAccessesInaccessibleMemory();
    call->setDoesNotThrow();
}

/// `idle` is the successor where the guard's paths meet.
void hint_guard(BranchInst& guard, BasicBlock& idle, const LoopInfo& loops,
                const PassContext& context) {
    const auto* test = dyn_cast<ICmpInst>(guard.getCondition());
    if (test == nullptr || !test->getOperand(0)->getType()->isIntegerTy() ||
        test->getOperand(0)->getType()->getIntegerBitWidth() > 64)
        return;

    const bool is_swapped = seems_uniform(*test->getOperand(0), loops);
    Value* bound = test->getOperand(is_swapped ? 0 : 1);
    CmpInst::Predicate predicate = is_swapped ? test->getSwappedPredicate() : test->getPredicate();
    if (guard.getSuccessor(0) == &idle) predicate = CmpInst::getInversePredicate(predicate);
    if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate) || predicate == CmpInst::ICMP_NE ||
        !seems_uniform(*bound, loops))
        return;

    IRBuilder<> builder(&guard);
    const std::optional<LinearIndex> index =
        linear_index(*test->getOperand(is_swapped ? 1 : 0), loops, builder);
    if (!index) return;
    const unsigned axis = index->axis;
    Value* count =
        count_below(builder, index->step, index->start, end_of_passing(builder, predicate, bound),
                    context.specialisation.local_size[axis]);
    call_hint(builder, active_hint_name, {builder.getInt32(axis), count});
    builder.SetInsertPoint(idle.getFirstNonPHI());
    call_hint(builder, rejoin_hint_name, {});
}

}  // namespace

void hint_idle_work_items(Function& kernel, const PassContext& context) {
    if (!context.is_enabled("skip-idle") || none_of(make_pointer_range(kernel), has_barrier))
        return;
    const DominatorTree dominators(kernel);
    const PostDominatorTree post_dominators(kernel);
    const LoopInfo loops(dominators);
    for (BasicBlock& block : kernel) {
        auto* guard = dyn_cast<BranchInst>(block.getTerminator());
        const Loop* loop = loops.getLoopFor(&block);
        if (!guard || !guard->isConditional() || (loop && none_of(loop->blocks(), has_barrier)))
            continue;
        for (const unsigned side : {0, 1}) {
            BasicBlock* idle = guard->getSuccessor(side);
            // A phi there means that the idle work-items have a result too.
            if (idle->phis().empty() && post_dominators.properlyDominates(idle, &block) &&
                !has_barrier_between(guard->getSuccessor(1 - side), idle)) {
                hint_guard(*guard, *idle, loops, context);
            }
        }
    }
}

CallInst* hint_over(BasicBlock& entry, ArrayRef<BasicBlock*> blocks,
                    function_ref<bool(const Instruction&)> has_effect) {
    CallInst* hint = nullptr;
    SmallVector<Instruction*> pending{&entry.front()};
    for (BasicBlock* block : blocks) {
        for (Instruction& instruction : *block) {
            if (calls(instruction, rejoin_hint_name)) pending.push_back(&instruction);
            if (!calls(instruction, active_hint_name)) continue;
            if (hint != nullptr) return nullptr;
            hint = cast<CallInst>(&instruction);
        }
    }
    // Everything that an idle packet may run.
    for (SmallPtrSet<const Instruction*, 32> seen; hint != nullptr && !pending.empty();) {
        Instruction* instruction = pending.pop_back_val();
        if (instruction == hint || !seen.insert(instruction).second) continue;
        if (has_effect(*instruction)) return nullptr;
        if (instruction->isTerminator()) {
            for (BasicBlock* next : successors(instruction)) {
                if (!next->empty()) pending.push_back(&next->front());
            }
        } else if (Instruction* next = instruction->getNextNode()) {
            pending.push_back(next);
        }
    }
    return hint;
}

}  // namespace yoke::compiler
