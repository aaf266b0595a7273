#include "compiler/cpu/local_memory.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <map>
#include <set>

#include "compiler/cpu/group_function.hpp"
#include "compiler/cpu/memory_effects.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

constexpr std::size_t max_barriers = 1000;

/// What work-items may do from some point until their next barriers.
struct Stretch {
    Effects effects;
    SmallPtrSet<const Instruction*, 4> ends;
};

Stretch stretch_from(const Instruction& first) {
    Stretch stretch;
    SmallPtrSet<const Instruction*, 16> seen;
    for (SmallVector<const Instruction*> pending{&first}; !pending.empty();) {
        const Instruction* instruction = pending.pop_back_val();
        if (!seen.insert(instruction).second) continue;
        for (; !instruction->isTerminator() && !calls(*instruction, barrier_name);
             instruction = instruction->getNextNode()) {
            stretch.effects.add(effects_of(*instruction));
        }
        if (instruction->isTerminator()) {
            for (const BasicBlock* block : successors(instruction))
                pending.push_back(&block->front());
        } else {
            stretch.ends.insert(instruction);
        }
    }
    return stretch;
}

/// How many lanes a constant mask starts with, if it has no others. Otherwise 0.
unsigned leading_lanes(const Value& mask) {
    const auto* constant = dyn_cast<ConstantVector>(&mask);
    if (constant == nullptr) return 0;
    const auto is_set = [](const Value* lane) { return cast<Constant>(lane)->isOneValue(); };
    const auto is_clear = [](const Value* lane) { return cast<Constant>(lane)->isNullValue(); };
    const unsigned count = count_if(constant->operands(), is_set);
    return all_of(drop_begin(constant->operands(), count), is_clear) ? count : 0;
}

/// The vectoriser makes no access without an active lane.
bool stays_in_padding(const IntrinsicInst& store) {
    const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(store.getArgOperand(1)));
    return variable && variable->getAddressSpace() == local_space &&
           store.getModule()->getDataLayout().getTypeStoreSize(store.getArgOperand(0)->getType()) <=
               local_padding_bytes;
}

void blend(IntrinsicInst& store) {
    IRBuilder<> builder(&store);
    Value* value = store.getArgOperand(0);
    Value* old = builder.CreateAlignedLoad(value->getType(), store.getArgOperand(1), Align(1));
    builder.CreateAlignedStore(builder.CreateSelect(store.getArgOperand(3), value, old),
                               store.getArgOperand(1), Align(1));
    store.eraseFromParent();
}

void narrow(IntrinsicInst& access, bool is_load, unsigned count) {
    IRBuilder<> builder(&access);
    if (!is_load) {
        Value* part =
            builder.CreateShuffleVector(access.getArgOperand(0), createSequentialMask(0, count, 0));
        builder.CreateAlignedStore(part, access.getArgOperand(1), Align(1));
        access.eraseFromParent();
        return;
    }
    const auto* type = cast<FixedVectorType>(access.getType());
    Value* part = builder.CreateAlignedLoad(FixedVectorType::get(type->getElementType(), count),
                                            access.getArgOperand(0), Align(1));
    Value* whole = builder.CreateShuffleVector(
        part, createSequentialMask(0, count, type->getNumElements() - count));
    replace(access, builder.CreateSelect(access.getArgOperand(2), whole, access.getArgOperand(3)));
}

}  // namespace

void remove_idle_barriers(Function& kernel, PassContext& context) {
    // A barrier also tells other groups that all of this one has come so far.
    if (!context.is_enabled("remove-barriers") || talks_to_other_groups(kernel)) return;
    const auto& [x, y, z] = context.specialisation.local_size;
    const std::vector<CallInst*> barriers = calls_of(kernel, barrier_name);
    if (barriers.empty() || barriers.size() > max_barriers) return;
    // Whole stretches are compared, since a work-item may store and return without coming here.
    std::map<const Instruction*, Stretch> after{{nullptr, stretch_from(kernel.front().front())}};
    for (const CallInst* barrier : barriers) after[barrier] = stretch_from(*barrier->getNextNode());
    for (CallInst* barrier : barriers) {
        const Stretch next = after[barrier];
        const auto needs_it = [&](const auto& before) {
            return before.second.ends.contains(barrier) &&
                   before.second.effects.conflicts_with(next.effects, context);
        };
        if (x * y * z > 1 && any_of(after, needs_it)) continue;
        after.erase(barrier);
        for (auto& [start, before] : after) {
            if (!before.ends.contains(barrier)) continue;
            before.effects.add(next.effects);
            before.ends.insert(next.ends.begin(), next.ends.end());
        }
        context.remarks.push_back(
            {"remove-barriers", true, "this barrier orders nothing", line_of(*barrier)});
        barrier->eraseFromParent();
    }
}

void lower_local_atomics(Function& kernel, PassContext& context) {
    if (!context.is_enabled("local-atomics")) return;
    std::set<std::uint32_t> lines;
    for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
        if (!instruction.isAtomic()) continue;
        Effects effects = effects_of(instruction);
        if (effects.reads.has_global() || effects.writes.has_global()) continue;
        lines.insert(line_of(instruction));
        if (auto* load = dyn_cast<LoadInst>(&instruction)) {
            load->setAtomic(AtomicOrdering::NotAtomic);
        } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
            store->setAtomic(AtomicOrdering::NotAtomic);
        } else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
            lowerAtomicRMWInst(update);
        } else {
            lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&instruction));
        }
    }
    for (const std::uint32_t line : lines) {
        context.remarks.push_back(
            {"local-atomics", true, "this atomic is a plain operation", line});
    }
}

void unmask_accesses(Function& function, const PassContext& context) {
    if (!context.is_enabled("unmask")) return;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* access = dyn_cast<IntrinsicInst>(&instruction);
        const Intrinsic::ID id = access ? access->getIntrinsicID() : Intrinsic::not_intrinsic;
        const bool is_load = id == Intrinsic::masked_load;
        if (!is_load && id != Intrinsic::masked_store) continue;
        if (const unsigned count = leading_lanes(*access->getArgOperand(is_load ? 2 : 3));
            isPowerOf2_32(count)) {
            narrow(*access, is_load, count);
        } else if (!is_load && context.instruction_set != InstructionSet::avx512 &&
                   stays_in_padding(*access)) {
            blend(*access);
        }
    }
}

}  // namespace yoke::compiler
