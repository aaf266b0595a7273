#include "compiler/cpu/region_copy.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/cpu/idle_work_items.hpp"

namespace yoke::compiler {

using namespace llvm;

RegionCopy::RegionCopy(const Regions& regions, const CarriedValues& carried,
                       ArrayRef<BasicBlock*> starts, BasicBlock* head)
    : regions_(regions), carried_(carried), function_(*head->getParent()), head_(head) {
    const std::vector<BasicBlock*> originals = regions.blocks_from(starts);
    for (BasicBlock* block : originals) {
        blocks.push_back(CloneBasicBlock(block, copies_, "", &function_));
        copies_[block] = blocks.back();
        is_divergent_ |= !regions.is_uniform(*block->getTerminator());
    }
    members_.insert(blocks.begin(), blocks.end());
    for (BasicBlock* block : originals) link(*block);
    for (BasicBlock* start : starts) add_entry(*start);
    for (const auto& [value, plan] : carried) connect(*value);
    for (BasicBlock* block : blocks) {
        if (block->getSinglePredecessor() != nullptr) FoldSingleEntryPHINodes(block);
    }
    drop_idle_saves();
}

bool RegionCopy::is_uniform() const {
    return !is_divergent_ && none_of(blocks, [&](const BasicBlock* block) {
        return any_of(*block,
                      [&](const Instruction& instruction) { return has_effect(instruction); });
    });
}

CallInst* RegionCopy::active_hint() const {
    CallInst* hint = hint_over(*entries.front(), blocks, [&](const Instruction& instruction) {
        return has_effect(instruction);
    });
    return uniform_hints_.contains(hint) ? hint : nullptr;
}

bool RegionCopy::has_effect(const Instruction& instruction) const {
    return instruction.mayWriteToMemory() && !group_saves_.contains(&instruction) &&
           !is_hint(instruction);
}

void RegionCopy::link(BasicBlock& original) {
    auto* copy = cast<BasicBlock>(copies_[&original]);
    for (const Instruction& hint : original) {
        if (calls(hint, active_hint_name) && regions_.is_uniform(*hint.getOperand(1)))
            uniform_hints_.insert(copies_[&hint]);
    }
    for (PHINode& phi : copy->phis()) {
        for (unsigned index = phi.getNumIncomingValues(); index-- > 0;) {
            if (copies_.count(phi.getIncomingBlock(index)) == 0)
                phi.removeIncomingValue(index, false);
        }
    }
    for (Instruction& instruction : *copy) {
        RemapInstruction(&instruction, copies_, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }
    const BasicBlock* next = original.getSingleSuccessor();
    if (!succ_empty(&original) && !regions_.is_start(next)) return;
    copy->getTerminator()->eraseFromParent();
    exits.push_back({copy, next ? regions_.index_of_start.lookup(next) : finished});
    if (next != nullptr) save(exits.back());
}

Value* RegionCopy::element_of(AllocaInst* slot, IRBuilder<>& builder) {
    Value* packet = builder.CreateCall(declare_query(*slot->getModule(), packet_name, {}));
    return builder.CreateInBoundsGEP(slot->getAllocatedType()->getArrayElementType(), slot, packet);
}

void RegionCopy::save(const Exit& exit) {
    IRBuilder<> builder(exit.block);
    for (const auto& [value, plan] : carried_) {
        Value* copy = copies_.lookup(value);
        if (copy == nullptr || !plan.live_at[exit.next]) continue;
        if (plan.way == Carried::once) group_saves_.insert(builder.CreateStore(copy, plan.slot));
        if (plan.way != Carried::per_packet) continue;
        Type* type = plan.slot->getAllocatedType()->getArrayElementType();
        Value* stored = type == copy->getType() ? copy : builder.CreateSExt(copy, type);
        packet_saves_.emplace_back(builder.CreateStore(stored, element_of(plan.slot, builder)),
                                   plan.slot);
    }
}

void RegionCopy::add_entry(BasicBlock& start) {
    IRBuilder<> builder(BasicBlock::Create(function_.getContext(), "restore", &function_));
    entries.push_back(builder.GetInsertBlock());
    blocks.push_back(entries.back());
    Restored& restored = restored_.emplace_back();
    for (const auto& [value, plan] : carried_) {
        if (plan.live_at[regions_.index_of_start.lookup(&start)] && is_needed(*value))
            restore(value, restored, builder);
    }
    builder.CreateBr(cast<BasicBlock>(copies_[&start]));
}

SmallVector<Use*> RegionCopy::uses_of(Instruction& value) const {
    SmallVector<Use*> uses;
    Value* copy = copies_.lookup(&value);
    for (Use& use : (copy ? copy : &value)->uses()) {
        const auto* user = cast<Instruction>(use.getUser());
        const bool follows_copy = copy && !isa<PHINode>(user) &&
                                  user->getParent() == cast<Instruction>(copy)->getParent();
        if (copy ? !follows_copy : members_.contains(user->getParent())) uses.push_back(&use);
    }
    return uses;
}

bool RegionCopy::is_needed(Instruction& value) const {
    return !uses_of(value).empty();
}

Value* RegionCopy::restore(Value* value, Restored& restored, IRBuilder<>& builder) {
    const auto found = carried_.find(dyn_cast<Instruction>(value));
    if (found == carried_.end()) return value;
    if (Value* known = restored.lookup(value)) return known;
    const auto& [original, plan] = *found;
    Value* result = nullptr;
    if (plan.way == Carried::once) {
        result = IRBuilder<>(head_).CreateLoad(value->getType(), plan.slot);
    } else if (plan.way == Carried::per_packet) {
        result = builder.CreateLoad(plan.slot->getAllocatedType()->getArrayElementType(),
                                    element_of(plan.slot, builder));
        if (result->getType() != value->getType()) result = builder.CreateIsNeg(result);
        sources_[result] = plan.slot;
    } else {
        Instruction* copy = original->clone();
        for (Use& operand : copy->operands()) operand.set(restore(operand, restored, builder));
        result = builder.Insert(copy);
    }
    return restored[value] = result;
}

void RegionCopy::connect(Instruction& value) {
    SSAUpdater versions;
    versions.Initialize(value.getType(), "");
    bool is_restored = false;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        Value* restored = restored_[index].lookup(&value);
        if (restored != nullptr) versions.AddAvailableValue(entries[index], restored);
        is_restored |= restored != nullptr;
    }
    if (!is_restored) return;
    if (Value* copy = copies_.lookup(&value))
        versions.AddAvailableValue(cast<Instruction>(copy)->getParent(), copy);
    for (Use* use : uses_of(value)) versions.RewriteUse(*use);
}

void RegionCopy::drop_idle_saves() {
    for (const auto& [store, slot] : packet_saves_) {
        const Value* value = store->getValueOperand();
        if (const auto* widened = dyn_cast<SExtInst>(value)) value = widened->getOperand(0);
        if (sources_.lookup(value) == slot) store->eraseFromParent();
    }
}

}  // namespace yoke::compiler
