#include "compiler/vector/order_loops.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "compiler/vector/kernel_graph.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace packets;

/// A longer body is not bound by memory, and more values would cost too much to save each round.
constexpr unsigned max_instructions = 150, max_carried_values = 6;
constexpr unsigned max_loops = 8;
constexpr int max_depth = 8;
/// Smaller groups are one or two packets, which read in order as it is.
constexpr std::uint64_t min_group_size = 64;

bool is_local_id(const Value* value) {
    return is_query(value, local_id_name, 0);
}

/// It is worked out from the arguments and the launch alone.
bool is_same_for_group(const Value* value, int depth = max_depth) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return true;
    const bool is_pure =
        isa<BinaryOperator, CastInst, CmpInst, SelectInst, MinMaxIntrinsic>(value) ||
        (callee_name(value).starts_with("yoke.") && !is_local_id(value));
    return is_pure && depth > 0 && all_of(instruction->operand_values(), [&](const Value* operand) {
               return is_same_for_group(operand, depth - 1);
           });
}

/// Makes the value that the work-item `id` would have, if that is its id plus something shared.
/// Without a builder it only says whether it could.
Value* for_work_item(Value* value, std::uint64_t id, IRBuilder<>* builder, int depth = max_depth) {
    if (is_local_id(value)) return ConstantInt::get(value->getType(), id);
    auto* step = dyn_cast<Instruction>(value);
    if (!step || depth == 0) return nullptr;
    if (isa<TruncInst, SExtInst, ZExtInst>(step)) {
        Value* source = for_work_item(step->getOperand(0), id, builder, depth - 1);
        if (!source || !builder) return source;
        return builder->CreateCast(cast<CastInst>(step)->getOpcode(), source, step->getType());
    }
    Value *moving = nullptr, *shared = nullptr;
    const bool is_sum = match(step, m_Add(m_Value(moving), m_Value(shared))) ||
                        (match(step, m_Or(m_Value(moving), m_Value(shared))) &&
                         haveNoCommonBitsSet(moving, shared, step->getModule()->getDataLayout()));
    if (!is_sum) return nullptr;
    if (!is_same_for_group(shared)) std::swap(moving, shared);
    Value* own =
        is_same_for_group(shared) ? for_work_item(moving, id, builder, depth - 1) : nullptr;
    return own && builder ? builder->CreateAdd(own, shared) : own;
}

/// A rotated loop: `if (start < end) do { ...; next = counter + step; } while (next < end)`.
struct StridedLoop {
    Loop* loop = nullptr;
    BasicBlock* entry =
        nullptr;  ///< Holds the guard, or is the preheader. Every work-item runs it.
    Instruction* next = nullptr;
    Value *start = nullptr, *step = nullptr, *end = nullptr;
    CmpInst::Predicate predicate{};
};

/// Reads a branch as "goes to `target` if `value` is below something".
std::optional<std::pair<CmpInst::Predicate, Value*>> bound_of(BasicBlock* from, BasicBlock* target,
                                                              Value* value) {
    auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    auto* test =
        branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (!test || !is_contained(test->operands(), value)) return {};
    auto predicate =
        branch->getSuccessor(0) == target ? test->getPredicate() : test->getInversePredicate();
    const bool is_first = test->getOperand(0) == value;
    if (!is_first) predicate = CmpInst::getSwappedPredicate(predicate);
    if (!ICmpInst::isLT(predicate) && !ICmpInst::isLE(predicate)) return {};
    return {{predicate, test->getOperand(is_first ? 1 : 0)}};
}

/// The block before which the first loop can go: one that every work-item runs.
BasicBlock* entry_of(const StridedLoop& found, const KernelGraph& graph) {
    BasicBlock* preheader = found.loop->getLoopPreheader();
    const auto is_common = [&](BasicBlock* block) {
        return !graph.loops.getLoopFor(block) &&
               graph.post_dominators.dominates(block, &graph.function.front());
    };
    if (is_common(preheader)) return preheader;
    BasicBlock* guard = preheader->getSinglePredecessor();
    const bool can_hoist = all_of(*preheader, [](const Instruction& instruction) {
        return instruction.isTerminator() ||
               (isSafeToSpeculativelyExecute(&instruction) && !instruction.mayReadFromMemory());
    });
    const bool fits =
        guard && can_hoist && is_common(guard) &&
        bound_of(guard, preheader, found.start) == std::pair(found.predicate, found.end);
    return fits ? guard : nullptr;
}

std::optional<StridedLoop> as_strided(Loop& loop, const KernelGraph& graph,
                                      std::uint64_t group_size) {
    BasicBlock* latch = loop.getLoopLatch();
    if (!loop.isInnermost() || !loop.isLoopSimplifyForm() || loop.getExitingBlock() != latch ||
        !streams_memory(loop)) {
        return {};
    }
    for (PHINode& counter : loop.getHeader()->phis()) {
        StridedLoop found{&loop};
        Value* next = counter.getIncomingValueForBlock(latch);
        const auto bound = bound_of(latch, loop.getHeader(), next);
        if (!bound || !match(next, m_c_Add(m_Specific(&counter), m_Value(found.step)))) continue;
        found.next = cast<Instruction>(next);
        found.start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
        std::tie(found.predicate, found.end) = *bound;
        const auto* fixed_end = dyn_cast<ConstantInt>(found.end);
        const auto is_shared = [&](Value* value) {
            return loop.isLoopInvariant(value) && is_same_for_group(value);
        };
        if (!is_shared(found.step) || !is_shared(found.end) ||
            !for_work_item(found.start, 0, nullptr) ||
            (fixed_end && fixed_end->getValue().ult(4 * group_size))) {
            continue;
        }
        found.entry = entry_of(found, graph);
        if (found.entry) return found;
    }
    return {};
}

/// Puts the breadth-first loop in front of the original.
class Peeler {
public:
    Peeler(const StridedLoop& strided, std::uint64_t group_size)
        : strided_(strided),
          loop_(*strided.loop),
          function_(*strided.entry->getParent()),
          group_size_(group_size),
          builder_(function_.getContext()) {}

    void run() {
        BasicBlock *entry = strided_.entry, *preheader = loop_.getLoopPreheader();
        while (preheader != entry && preheader->size() > 1) {
            preheader->front().moveBefore(entry->getTerminator());
        }
        BasicBlock* rest = entry->splitBasicBlock(entry->getTerminator(), "depth_first");
        if (preheader == entry) preheader = rest;
        BasicBlock *header = copy_body(), *latch = copy_of(loop_.getLoopLatch());
        write_control(header, latch, rest);
        for (PHINode& phi : loop_.getHeader()->phis()) {
            auto* copy = cast<PHINode>(copies_[&phi]);
            copy->replaceIncomingBlockWith(preheader, entry);
            PHINode* reached = PHINode::Create(phi.getType(), 2, "", &rest->front());
            reached->addIncoming(copy->getIncomingValueForBlock(entry), entry);
            reached->addIncoming(copy->getIncomingValueForBlock(latch), latch);
            phi.setIncomingValueForBlock(preheader, reached);
        }
    }

private:
    BasicBlock* copy_of(BasicBlock* block) { return cast<BasicBlock>(copies_[block]); }

    BasicBlock* copy_body() {
        SmallVector<BasicBlock*> blocks;
        for (BasicBlock* block : loop_.blocks()) {
            blocks.push_back(CloneBasicBlock(block, copies_, "", &function_));
            copies_[block] = blocks.back();
        }
        remapInstructionsInBlocks(blocks, copies_);
        auto* next = cast<Instruction>(copies_[strided_.next]);
        is_signed() ? next->setHasNoSignedWrap() : next->setHasNoUnsignedWrap();
        return copy_of(loop_.getHeader());
    }

    bool is_signed() const { return CmpInst::isSigned(strided_.predicate); }

    /// So wide that no sum below overflows.
    Value* widened(Value* value) {
        const unsigned bits = value->getType()->getIntegerBitWidth() < 63 ? 64 : 128;
        return builder_.CreateIntCast(builder_.CreateFreeze(value), builder_.getIntNTy(bits),
                                      is_signed());
    }

    /// Follows the last work-item's counter. While that has two iterations left, so have all.
    void write_control(BasicBlock* header, BasicBlock* latch, BasicBlock* rest) {
        strided_.entry->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(strided_.entry);
        Value* first = widened(for_work_item(strided_.start, 0, &builder_));
        Value* last = widened(for_work_item(strided_.start, group_size_ - 1, &builder_));
        Value *step = widened(strided_.step), *end = widened(strided_.end);
        Type* type = last->getType();
        Value* second = builder_.CreateAdd(last, step);
        const auto below = CmpInst::isSigned(strided_.predicate)
                               ? strided_.predicate
                               : ICmpInst::getSignedPredicate(strided_.predicate);
        Value* starts =
            builder_.CreateAnd({builder_.CreateICmpEQ(builder_.CreateSub(last, first),
                                                      ConstantInt::get(type, group_size_ - 1)),
                                builder_.CreateICmpSGT(step, ConstantInt::get(type, 0)),
                                builder_.CreateICmp(below, second, end)});
        builder_.CreateCondBr(starts, header, rest);

        PHINode* ahead = PHINode::Create(type, 2, "", &header->front());
        latch->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(latch);
        call_barrier(builder_);
        Value* further = builder_.CreateAdd(ahead, step);
        builder_.CreateCondBr(builder_.CreateICmp(below, further, end), header, rest);
        ahead->addIncoming(second, strided_.entry);
        ahead->addIncoming(further, latch);
    }

    const StridedLoop& strided_;
    Loop& loop_;
    Function& function_;
    const std::uint64_t group_size_;
    IRBuilder<> builder_;
    ValueToValueMapTy copies_;
};

bool order_one_loop(Function& kernel, PassContext& context) {
    {
        DominatorTree dominators(kernel);
        LoopInfo loops(dominators);
        for (Loop* loop : to_vector(loops)) {
            simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
        }
    }
    const KernelGraph graph(kernel);
    const std::uint64_t group_size = context.specialisation.local_size[0];
    for (Loop* loop : graph.loops) {
        const auto strided = as_strided(*loop, graph, group_size);
        if (!strided) continue;
        context.remarks.push_back({"loop-order", true, "the group takes this loop breadth-first",
                                   line_of(*strided->next)});
        Peeler(*strided, group_size).run();
        return true;
    }
    return false;
}

}  // namespace

bool streams_memory(const Loop& loop) {
    unsigned size = 0;
    bool streams = false;
    for (const BasicBlock* block : loop.blocks()) {
        size += block->size();
        for (const Instruction& instruction : *block) {
            if (is_barrier(instruction) || instruction.isVolatile()) return false;
            const Value* address = getLoadStorePointerOperand(&instruction);
            streams |= address && address->getType()->getPointerAddressSpace() == 1 &&
                       !loop.isLoopInvariant(address);
        }
    }
    const auto carried = loop.getHeader()->phis();
    return streams && size <= max_instructions &&
           std::distance(carried.begin(), carried.end()) <= max_carried_values;
}

void call_barrier(IRBuilderBase& builder) {
    FunctionCallee barrier = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        barrier_name, builder.getVoidTy());
    cast<Function>(barrier.getCallee())->setConvergent();
    builder.CreateCall(barrier);
}

void order_loops(Function& kernel, PassContext& context) {
    const auto [x, y, z] = context.specialisation.local_size;
    if (!context.is_enabled("loop-order") || x < min_group_size || y * z != 1) return;
    // A loop that has been done no longer starts at the id, and is passed over.
    for (unsigned count = 0; count < max_loops && order_one_loop(kernel, context);) ++count;
}

}  // namespace yoke::compiler
