#include "compiler/analysis/flatten_kernel.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <algorithm>
#include <vector>

namespace yoke::compiler {
namespace {

constexpr std::size_t max_inlined_instructions = 400'000;
constexpr int max_promotion_rounds = 4;
constexpr int max_folding_rounds = 4;

void inline_helpers(llvm::Function& kernel) {
    struct Site {
        llvm::CallBase* call;
        std::vector<const llvm::Function*> callers;
    };
    std::vector<Site> pending;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
            pending.push_back({call, {&kernel}});
        }
    }
    // Later calls go first, so that splitting a block moves few instructions.
    for (std::size_t size = 0; !pending.empty() && size < max_inlined_instructions;) {
        auto [call, callers] = std::move(pending.back());
        pending.pop_back();
        const llvm::Function* callee = call->getCalledFunction();
        if (!callee || callee->isDeclaration() || std::ranges::count(callers, callee) > 0) continue;
        llvm::InlineFunctionInfo info;
        if (!llvm::InlineFunction(*call, info, false, nullptr, false).isSuccess()) continue;
        size += callee->getInstructionCount();
        callers.push_back(callee);
        for (llvm::CallBase* inner : info.InlinedCallSites) pending.push_back({inner, callers});
    }
}

/// Kernels make a private variable volatile to steer a compiler. It still holds what they put in
/// it.
void drop_private_volatile(llvm::Function& kernel) {
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
        if (!pointer || !instruction.isVolatile() ||
            !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer, 0))) {
            continue;
        }
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) load->setVolatile(false);
        if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) store->setVolatile(false);
    }
}

void promote_variables(llvm::Function& kernel) {
    llvm::FunctionAnalysisManager analyses;
    analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
    analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
    analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
    // A round can free a variable whose address was held in another.
    for (int round = 0; round < max_promotion_rounds; ++round) {
        drop_private_volatile(kernel);
        const llvm::PreservedAnalyses kept =
            llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(kernel, analyses);
        if (kept.areAllPreserved()) return;
        analyses.invalidate(kernel, kept);
    }
}

bool is_only_read(const llvm::Value& pointer) {
    return std::ranges::all_of(pointer.users(), [&](const llvm::User* user) {
        if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user)) {
            return is_only_read(*user);
        }
        if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user)) {
            return copy->getRawDest() != &pointer;
        }
        return llvm::isa<llvm::LoadInst>(user);
    });
}

/// Gives the kernel a private copy of each structure argument that it may change.
bool copy_changed_arguments(llvm::Function& kernel) {
    bool copied = false;
    for (llvm::Argument& argument : kernel.args()) {
        if (!argument.hasByValAttr() || is_only_read(argument)) continue;
        llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
        llvm::Type* type = argument.getParamByValType();
        llvm::AllocaInst* copy = builder.CreateAlloca(type);
        argument.replaceAllUsesWith(copy);
        builder.CreateMemCpy(copy, {}, &argument, {},
                             kernel.getParent()->getDataLayout().getTypeAllocSize(type));
        copied = true;
    }
    return copied;
}

/// Folds only what gives an integer from integers and null pointers, and so nothing that is
/// undefined.
void fold_constant(llvm::Instruction& instruction) {
    const auto is_number = [](const llvm::Value* value) {
        return llvm::isa_and_nonnull<llvm::ConstantInt, llvm::ConstantPointerNull>(value);
    };
    if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst>(
            instruction) ||
        !llvm::all_of(instruction.operand_values(), is_number)) {
        return;
    }
    llvm::Constant* result =
        llvm::ConstantFoldInstruction(&instruction, instruction.getModule()->getDataLayout());
    if (is_number(result)) instruction.replaceAllUsesWith(result);
}

/// A helper's branches on its parameters are often settled once it is inlined.
void remove_dead_branches(llvm::Function& kernel) {
    bool changed = true;
    for (int round = 0; changed && round < max_folding_rounds; ++round) {
        changed = false;
        for (llvm::BasicBlock& block : kernel) {
            for (llvm::Instruction& instruction : block) fold_constant(instruction);
            changed |= llvm::ConstantFoldTerminator(&block);
        }
        llvm::EliminateUnreachableBlocks(kernel);
    }
}

void simplify_loops(llvm::Function& kernel) {
    llvm::DominatorTree dominators(kernel);
    llvm::LoopInfo loops(dominators);
    for (llvm::Loop* loop : std::vector(loops.begin(), loops.end())) {
        llvm::simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
    }
    for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

}  // namespace

void flatten_kernel(llvm::Function& kernel) {
    inline_helpers(kernel);
    llvm::EliminateUnreachableBlocks(kernel);
    promote_variables(kernel);
    if (copy_changed_arguments(kernel)) promote_variables(kernel);
    remove_dead_branches(kernel);
    simplify_loops(kernel);
}

}  // namespace yoke::compiler
