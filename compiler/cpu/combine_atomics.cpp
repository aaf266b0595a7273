#include "compiler/cpu/combine_atomics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/cpu/memory_effects.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

/// Every run of groups clears and scans the table, which must stay under a microsecond.
constexpr std::uint64_t table_entries = 1024;
constexpr std::size_t max_updates = 256;

/// Subtractions are totalled by adding, and so may be mixed with additions.
AtomicRMWInst::BinOp kind_of(const AtomicRMWInst& update) {
    return update.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update.getOperation();
}

bool is_commutative(const AtomicRMWInst& update) {
    return update.use_empty() && update.getType()->isIntegerTy() &&
           is_contained(
               {AtomicRMWInst::Add, AtomicRMWInst::And, AtomicRMWInst::Or, AtomicRMWInst::Xor,
                AtomicRMWInst::Min, AtomicRMWInst::Max, AtomicRMWInst::UMin, AtomicRMWInst::UMax},
               kind_of(update));
}

/// Empty unless they are all that touches the buffer, and all alike.
std::vector<AtomicRMWInst*> updates_of(Argument& buffer, const PassContext& context) {
    const Objects own = objects_of(buffer);
    std::vector<AtomicRMWInst*> updates;
    for (Instruction& instruction : instructions(*buffer.getParent())) {
        if (!effects_of(instruction).conflicts_with({own, own}, context)) continue;
        auto* update = dyn_cast<AtomicRMWInst>(&instruction);
        if (!update || !is_commutative(*update)) return {};
        const Objects target = objects_of(*update->getPointerOperand());
        if (target.any_global || target.named != own.named) return {};
        updates.push_back(update);
        if (kind_of(*update) != kind_of(*updates[0]) ||
            update->getType() != updates[0]->getType()) {
            return {};
        }
    }
    return updates;
}

/// A direct-mapped cache of pending totals. An entry is free while its address is null.
class Table {
public:
    explicit Table(AtomicRMWInst& example)
        : function_(*example.getFunction()),
          builder_(&function_.getEntryBlock().front()),
          kind_(kind_of(example)),
          address_type_(example.getPointerOperand()->getType()),
          total_type_(example.getType()),
          addresses_(builder_.CreateAlloca(ArrayType::get(address_type_, table_entries))),
          totals_(builder_.CreateAlloca(ArrayType::get(total_type_, table_entries))) {
        builder_.CreateMemSet(addresses_, builder_.getInt8(0), table_entries * sizeof(void*),
                              addresses_->getAlign());
    }

    void absorb(AtomicRMWInst& update) {
        builder_.SetInsertPoint(&update);
        Value* operand = update.getValOperand();
        if (update.getOperation() == AtomicRMWInst::Sub) operand = builder_.CreateNeg(operand);
        Value* pointer = update.getPointerOperand();
        Value* element =
            builder_.CreateLShr(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()),
                                Log2_32(total_type_->getIntegerBitWidth() / 8));
        const Entry entry = entry_at(builder_.CreateAnd(element, table_entries - 1));
        Instruction *hit = nullptr, *miss = nullptr;
        SplitBlockAndInsertIfThenElse(builder_.CreateICmpEQ(entry.owner, pointer), &update, &hit,
                                      &miss,
                                      MDBuilder(update.getContext()).createBranchWeights(15, 1));
        builder_.SetInsertPoint(hit);
        Value* so_far = builder_.CreateLoad(total_type_, entry.total);
        builder_.CreateStore(buildAtomicRMWValue(kind_, builder_, so_far, operand), entry.total);

        apply_before(*miss, entry);
        builder_.SetInsertPoint(miss);
        builder_.CreateStore(pointer, entry.address);
        builder_.CreateStore(operand, entry.total);
        update.eraseFromParent();
    }

    void flush_before(ReturnInst& end) {
        BasicBlock* before = end.getParent();
        BasicBlock* loop = SplitBlock(before, &end);
        BasicBlock* after = SplitBlock(loop, &end);
        builder_.SetInsertPoint(loop->getTerminator());
        PHINode* index = builder_.CreatePHI(builder_.getInt64Ty(), 2);
        const Entry entry = entry_at(index);
        Value* next = builder_.CreateAdd(index, builder_.getInt64(1));
        Instruction* latch = BranchInst::Create(
            after, loop, builder_.CreateICmpEQ(next, builder_.getInt64(table_entries)));
        ReplaceInstWithInst(loop->getTerminator(), latch);
        index->addIncoming(builder_.getInt64(0), before);
        index->addIncoming(next, loop);
        apply_before(*latch, entry);
    }

private:
    struct Entry {
        Value* address;
        Value* total;
        Value* owner;  ///< What `address` holds.
    };

    Entry entry_at(Value* index) {
        Value* address = builder_.CreateGEP(address_type_, addresses_, index);
        return {address, builder_.CreateGEP(total_type_, totals_, index),
                builder_.CreateLoad(address_type_, address)};
    }

    void apply_before(Instruction& place, const Entry& entry) {
        builder_.SetInsertPoint(&place);
        builder_.SetInsertPoint(
            SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(entry.owner), &place, false));
        builder_.CreateAtomicRMW(kind_, entry.owner, builder_.CreateLoad(total_type_, entry.total),
                                 {}, AtomicOrdering::Monotonic);
    }

    Function& function_;
    IRBuilder<> builder_;
    AtomicRMWInst::BinOp kind_;
    Type* address_type_;
    Type* total_type_;
    AllocaInst* addresses_;
    AllocaInst* totals_;
};

}  // namespace

void combine_atomics(Function& function, PassContext& context) {
    const auto is_update = [](const Instruction& step) { return isa<AtomicRMWInst>(step); };
    if (!context.is_enabled("combine-atomics") || none_of(instructions(function), is_update) ||
        talks_to_other_groups(function)) {
        return;
    }
    // Tables hide where their atomics point, so all buffers are judged first.
    std::vector<std::vector<AtomicRMWInst*>> buffers;
    for (Argument& argument : function.args()) {
        if (objects_of(argument).has_global()) buffers.push_back(updates_of(argument, context));
    }
    for (const auto& updates : buffers) {
        if (updates.empty() || updates.size() > max_updates) continue;
        context.remarks.push_back({"combine-atomics", true,
                                   "a thread totals this buffer's updates before it applies them",
                                   line_of(*updates.front())});
        Table table(*updates.front());
        for (AtomicRMWInst* update : updates) table.absorb(*update);
        for (ReturnInst* end : returns_of(function)) table.flush_before(*end);
    }
}

}  // namespace yoke::compiler
