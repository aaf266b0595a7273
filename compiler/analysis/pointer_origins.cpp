#include "compiler/analysis/pointer_origins.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <vector>

namespace yoke::compiler {
namespace {

bool is_buffer(const llvm::Argument& argument) {
    if (!argument.getType()->isPointerTy()) return false;
    const unsigned space = argument.getType()->getPointerAddressSpace();
    return space == global_space || space == constant_space;
}

bool is_private_variable(const llvm::Value& pointer) {
    return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(&pointer, 0));
}

void note_root(const llvm::Value& root, Origins& origins) {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(&root);
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&root);
    const unsigned space = root.getType()->getPointerAddressSpace();
    const bool is_object = argument || llvm::isa<llvm::GlobalVariable>(root);
    if (argument && is_buffer(*argument)) {
        origins.buffers.insert(argument->getArgNo());
    } else if (is_object && space == local_space) {
        origins.local_arrays.insert(&root);
    } else if (is_object || llvm::isa<llvm::ConstantData>(root)) {
        origins.other = true;
    } else if (space == private_space) {
        origins.private_variable = true;
    } else if (load && is_private_variable(*load->getPointerOperand())) {
        origins.stored = true;
    } else {
        origins.foreign = true;
    }
}

}  // namespace

Origins origins_of(const llvm::Value& pointer) {
    Origins origins;
    llvm::SmallPtrSet<const llvm::Value*, 16> seen;
    for (std::vector pending{&pointer}; !pending.empty();) {
        const llvm::Value* value = pending.back();
        pending.pop_back();
        if (!seen.insert(value).second) continue;
        if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(value)) {
            origins.displaced = true;
            pending.push_back(element->getPointerOperand());
        } else if (llvm::isa<llvm::AddrSpaceCastOperator, llvm::BitCastOperator>(value)) {
            pending.push_back(llvm::cast<llvm::Operator>(value)->getOperand(0));
        } else if (const auto* select = llvm::dyn_cast<llvm::SelectInst>(value)) {
            pending.insert(pending.end(), {select->getTrueValue(), select->getFalseValue()});
        } else if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) {
            pending.insert(pending.end(), phi->op_begin(), phi->op_end());
        } else {
            note_root(*value, origins);
        }
    }
    return origins;
}

LooseBuffers loose_buffers_of(const llvm::Function& kernel) {
    LooseBuffers loose;
    for (const llvm::Argument& argument : kernel.args()) {
        if (is_buffer(argument)) loose.all.insert(argument.getArgNo());
    }
    const auto note_escape = [&](const llvm::Value& value) {
        if (!value.getType()->isPointerTy()) return;
        const Origins origins = origins_of(value);
        loose.stored.insert(origins.buffers.begin(), origins.buffers.end());
        loose.stores_foreign |= origins.foreign;
    };
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (llvm::isa<llvm::StoreInst, llvm::PtrToIntInst>(instruction)) {
            note_escape(*instruction.getOperand(0));
        } else if (llvm::isa<llvm::InsertValueInst>(instruction)) {
            note_escape(*instruction.getOperand(1));
        } else if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
            const llvm::Value* source = llvm::getUnderlyingObject(copy->getRawSource(), 0);
            loose.stores_foreign |= is_private_variable(*copy->getRawDest()) &&
                                    !llvm::isa<llvm::AllocaInst, llvm::Constant>(source);
        }
    }
    return loose;
}

}  // namespace yoke::compiler
