#include "compiler/cpu/memory_effects.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace yoke::compiler {
namespace {

using namespace llvm;

const Objects everything{.any_global = true, .any_local = true, .any_private = true};

unsigned space_of(const Value* pointer) {
    return pointer->getType()->getPointerAddressSpace();
}

bool is_global(const Value* object) {
    return isa<Argument>(object) &&
           (space_of(object) == global_space || space_of(object) == constant_space);
}

bool is_local(const Value* object) {
    return space_of(object) == local_space;
}

/// Whether every pointer in the result is derived from one among the operands.
bool passes_pointers_on(const Value* value) {
    return isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator, PHINode, SelectInst, FreezeInst,
               InsertElementInst, ExtractElementInst, ShuffleVectorInst, ConstantVector>(value);
}

Effects effects_of_call(const CallInst& call) {
    if (calls(call, barrier_name) || call.onlyAccessesInaccessibleMemory()) return {};
    if (call.getIntrinsicID() == Intrinsic::prefetch) return {};
    if (const auto* copy = dyn_cast<MemTransferInst>(&call)) {
        return {objects_of(*copy->getRawSource()), objects_of(*copy->getRawDest())};
    }
    // Intrinsics and host functions reach memory only through their arguments.
    Objects objects;
    for (const Value* argument : call.args()) {
        if (argument->getType()->isPtrOrPtrVectorTy()) objects.add(objects_of(*argument));
    }
    Effects effects{call.onlyWritesMemory() ? Objects{} : objects,
                    call.onlyReadsMemory() ? Objects{} : objects};
    // What `printf` prints should come out in the order that barriers give it.
    effects.writes.any_global |= !isa<IntrinsicInst>(call) && !call.onlyAccessesArgMemory();
    return effects;
}

}  // namespace

void Objects::add(const Objects& other) {
    named.insert(other.named.begin(), other.named.end());
    any_global |= other.any_global;
    any_local |= other.any_local;
    any_private |= other.any_private;
}

bool Objects::has_global() const {
    return any_global || any_of(named, is_global);
}

bool Objects::has_local() const {
    return any_local || any_of(named, is_local);
}

bool Objects::has_private() const {
    return any_private ||
           any_of(named, [](const Value* object) { return isa<AllocaInst>(object); });
}

bool Objects::overlaps(const Objects& other, const PassContext& context) const {
    const bool buffers_may_overlap =
        any_global || other.any_global || !context.specialisation.buffers_are_distinct;
    if (buffers_may_overlap && has_global() && other.has_global()) return true;
    if ((any_local || other.any_local) && has_local() && other.has_local()) return true;
    return any_of(named, [&](const Value* object) {
        return !isa<AllocaInst>(object) && other.named.contains(object);
    });
}

Objects objects_of(const Value& pointer) {
    Objects objects;
    SmallPtrSet<const Value*, 8> seen;
    for (SmallVector<const Value*> pending{&pointer}; !pending.empty();) {
        const Value* value = pending.pop_back_val();
        if (!value->getType()->isPtrOrPtrVectorTy() || isa<UndefValue>(value) ||
            !seen.insert(value).second)
            continue;
        if (isa<Argument, GlobalVariable, AllocaInst>(value)) {
            objects.named.insert(value);
        } else if (passes_pointers_on(value)) {
            append_range(pending, cast<User>(value)->operand_values());
        } else {
            const unsigned space = space_of(value);
            objects.any_global |= space != local_space && space != private_space;
            objects.any_local |= space == local_space || space == generic_space;
            objects.any_private |= space == private_space || space == generic_space;
        }
    }
    return objects;
}

void Effects::add(const Effects& other) {
    reads.add(other.reads);
    writes.add(other.writes);
}

bool Effects::conflicts_with(const Effects& other, const PassContext& context) const {
    return writes.overlaps(other.reads, context) || writes.overlaps(other.writes, context) ||
           reads.overlaps(other.writes, context);
}

Effects effects_of(const Instruction& instruction) {
    if (!instruction.mayReadOrWriteMemory()) return {};
    if (const auto* call = dyn_cast<CallInst>(&instruction)) return effects_of_call(*call);
    if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
        return {.writes = objects_of(*store->getPointerOperand())};
    }
    if (isa<LoadInst>(instruction)) return {.reads = objects_of(*instruction.getOperand(0))};
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return {everything, everything};
    const Objects objects = objects_of(*instruction.getOperand(0));
    return {objects, objects};
}

bool talks_to_other_groups(const Function& kernel) {
    return any_of(instructions(kernel), [](const Instruction& instruction) {
        if (const auto* fence = dyn_cast<FenceInst>(&instruction)) {
            return fence->getSyncScopeID() != SyncScope::SingleThread;
        }
        if (!instruction.isAtomic() && !instruction.isVolatile()) return false;
        const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
        // Its ordering matters only to a reader, and a reader would count by itself.
        const bool only_counts =
            update && update->use_empty() && update->getOperation() != AtomicRMWInst::Xchg;
        const Effects effects = effects_of(instruction);
        return !only_counts && (effects.reads.has_global() || effects.writes.has_global());
    });
}

}  // namespace yoke::compiler
