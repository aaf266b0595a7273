#include "compiler/vector/working_copy.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Pass.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Utils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace yoke::compiler::packets {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// The most elements that a fill or a copy is spelt out for, so that its array can be interleaved.
constexpr std::uint64_t max_spelt_elements = 128;

void run_passes(Function& function, std::initializer_list<Pass*> passes) {
    legacy::FunctionPassManager manager(function.getParent());
    for (Pass* pass : passes) manager.add(pass);
    manager.doInitialization();
    manager.run(function);
    manager.doFinalization();
}

Value* component_by_component(IRBuilder<>& builder, Type* vector,
                              function_ref<Value*(unsigned)> component) {
    Value* result = PoisonValue::get(vector);
    for (unsigned i = 0; i < component_count(vector); ++i) {
        result = builder.CreateInsertElement(result, component(i), i);
    }
    return result;
}

/// Takes apart the operations on vectors that LLVM's scalariser leaves whole.
Value* scalarised(Instruction& instruction, IRBuilder<>& builder) {
    const bool is_math = callee_name(&instruction).starts_with(math_prefix);
    Type* type = instruction.getType();
    if (!type->isVectorTy() || !(is_math || isa<FreezeInst>(instruction))) return nullptr;
    return component_by_component(builder, type, [&](unsigned i) {
        if (!is_math) {
            return builder.CreateFreeze(builder.CreateExtractElement(instruction.getOperand(0), i));
        }
        const auto& call = cast<CallInst>(instruction);
        SmallVector<Value*> arguments;
        for (Value* argument : call.args()) {
            arguments.push_back(builder.CreateExtractElement(argument, i));
        }
        return call_math(builder, call, type->getScalarType(), arguments);
    });
}

/// Recovers the 32-bit index that LLVM has folded into shifts or a mask.
Value* as_extension(Instruction& instruction, IRBuilder<>& builder) {
    if (!instruction.getType()->isIntegerTy(64)) return nullptr;
    Value* whole = nullptr;
    const APInt* addend = nullptr;
    const auto low_half = [&] { return builder.CreateTrunc(whole, builder.getInt32Ty()); };
    const auto raised = m_Shl(m_Value(whole), m_SpecificInt(32));
    if (match(&instruction, m_And(m_Value(whole), m_SpecificInt(0xffffffff)))) {
        return builder.CreateZExt(low_half(), builder.getInt64Ty());
    }
    if (match(&instruction, m_AShr(raised, m_SpecificInt(32)))) {
        return builder.CreateSExt(low_half(), builder.getInt64Ty());
    }
    if (match(&instruction, m_AShr(m_Add(raised, m_APInt(addend)), m_SpecificInt(32)))) {
        Value* sum = builder.CreateAdd(low_half(), builder.getInt(addend->extractBits(32, 32)));
        return builder.CreateSExt(sum, builder.getInt64Ty());
    }
    return nullptr;
}

/// One component of an integer vector, by scalar arithmetic as far back as that is simple.
Value* component_alone(Value* vector, unsigned index, IRBuilder<>& builder, int depth) {
    if (Value* known = findScalarElement(vector, index)) return known;
    auto* whole = dyn_cast<Instruction>(vector);
    const auto* call = dyn_cast<MinMaxIntrinsic>(vector);
    if (depth == 0 || !whole ||
        !(call ||
          isa<BinaryOperator, ICmpInst, SelectInst, SExtInst, ZExtInst, TruncInst>(whole))) {
        return builder.CreateExtractElement(vector, index);
    }
    const auto part = [&](Value* operand) {
        return operand->getType()->isVectorTy()
                   ? component_alone(operand, index, builder, depth - 1)
                   : operand;
    };
    if (call) {
        Value* left = part(call->getLHS());
        return builder.CreateBinaryIntrinsic(call->getIntrinsicID(), left, part(call->getRHS()));
    }
    Instruction* made = whole->clone();
    made->mutateType(whole->getType()->getScalarType());
    for (Use& use : made->operands()) use.set(part(use));
    return builder.Insert(made);
}

/// Coordinates in an `int2` must be seen as progressions even when vectors stay whole.
Value* as_coordinate(Instruction& instruction, IRBuilder<>& builder) {
    constexpr int max_depth = 5;
    Value* vector = nullptr;
    std::uint64_t index = 0;
    if (!match(&instruction, m_ExtractElt(m_Value(vector), m_ConstantInt(index))) ||
        !instruction.getType()->isIntegerTy(32) || index >= component_count(vector->getType())) {
        return nullptr;
    }
    return component_alone(vector, index, builder, max_depth);
}

/// Loads only the component that is used, as of a pixel's `.x`. Small vectors cost no more whole.
void narrow_loads(Function& function) {
    std::vector<std::pair<LoadInst*, std::uint64_t>> found;
    for (Instruction& instruction : instructions(function)) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        std::uint64_t index = 0;
        if (load && load->isSimple() && load->hasOneUse() &&
            load->getType()->getScalarSizeInBits() >= 32 &&
            match(load->user_back(), m_ExtractElt(m_Specific(load), m_ConstantInt(index))) &&
            index < component_count(load->getType())) {
            found.emplace_back(load, index);
        }
    }
    for (const auto& [load, index] : found) {
        IRBuilder<> builder(load);
        Type* type = load->getType()->getScalarType();
        Value* place = builder.CreateConstGEP1_64(type, load->getPointerOperand(), index);
        replace(*cast<Instruction>(load->user_back()),
                builder.CreateAlignedLoad(type, place, Align(1)));
        load->eraseFromParent();
    }
}

void rewrite_instructions(Function& function, Vectors vectors) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        const auto* hint = dyn_cast<IntrinsicInst>(&instruction);
        if (hint && hint->getType()->isVoidTy() &&
            (hint->isAssumeLikeIntrinsic() || hint->getIntrinsicID() == Intrinsic::prefetch)) {
            instruction.eraseFromParent();
            continue;
        }
        IRBuilder<> builder(&instruction);
        Value* replacement = vectors == Vectors::apart ? scalarised(instruction, builder)
                                                       : as_coordinate(instruction, builder);
        if (!replacement) replacement = as_extension(instruction, builder);
        if (replacement) replace(instruction, replacement);
    }
}

/// The uses of a private variable that is only ever accessed in whole elements of one size. Its
/// lanes can then be interleaved, which makes an access at a uniform index contiguous.
class ElementAccesses {
public:
    explicit ElementAccesses(AllocaInst& variable)
        : variable_(variable), layout_(variable.getModule()->getDataLayout()) {
        is_regular_ = collect(variable) && element_ &&
                      all_of(steps_, [&](auto* step) { return keeps_to_elements(*step); }) &&
                      all_of(bulk_, [&](auto* operation) { return can_spell(*operation); });
    }

    bool is_regular() const { return is_regular_; }
    std::uint64_t element_bytes() const { return layout_.getTypeAllocSize(element_); }

    /// Makes every access one to a single element, at `place(builder, offset)`.
    void redirect(function_ref<Value*(IRBuilder<>&, Value*)> place) {
        place_ = place;
        for (Instruction* access : accesses_) redirect_access(*access);
        for (MemIntrinsic* operation : bulk_) spell(*operation);
        for (GetElementPtrInst* step : reverse(steps_)) step->eraseFromParent();
    }

private:
    bool collect(Value& pointer) {
        return all_of(pointer.uses(), [&](const Use& use) {
            auto* user = cast<Instruction>(use.getUser());
            if (auto* step = dyn_cast<GetElementPtrInst>(user)) {
                steps_.push_back(step);
                return step->getType()->isPointerTy() && collect(*step);
            }
            if (auto* operation = dyn_cast<MemIntrinsic>(user)) {
                const bool is_new = !is_contained(bulk_, operation);
                bulk_.push_back(operation);
                return is_new;
            }
            const bool is_address = isa<LoadInst>(user) || use.getOperandNo() == 1;
            if (!isa<LoadInst, StoreInst>(user) || !is_address || user->isAtomic()) return false;
            accesses_.push_back(user);
            Type* type = getLoadStoreType(user)->getScalarType();
            if (!element_) element_ = type;
            return type->isSingleValueType() &&
                   layout_.getTypeSizeInBits(type) == element_bytes() * 8;
        });
    }

    bool keeps_to_elements(const GetElementPtrInst& step) const {
        MapVector<Value*, APInt> scales;
        APInt offset(64, 0);
        const auto is_whole = [&](const APInt& bytes) { return bytes.urem(element_bytes()) == 0; };
        return step.collectOffset(layout_, 64, scales, offset) && is_whole(offset) &&
               all_of(scales, [&](const auto& scale) { return is_whole(scale.second); });
    }

    bool can_spell(const MemIntrinsic& operation) const {
        const auto* length = dyn_cast<ConstantInt>(operation.getLength());
        return length && length->getZExtValue() % element_bytes() == 0 &&
               length->getZExtValue() / element_bytes() <= max_spelt_elements;
    }

    /// In bytes from the variable's start. Null if the pointer is not into it.
    Value* offset_of(IRBuilder<>& builder, Value* pointer) const {
        if (pointer == &variable_) return builder.getInt64(0);
        auto* step = dyn_cast<GetElementPtrInst>(pointer);
        Value* earlier = step ? offset_of(builder, step->getPointerOperand()) : nullptr;
        return earlier ? builder.CreateAdd(earlier, emitGEPOffset(&builder, layout_, step, true))
                       : nullptr;
    }

    Value* element_at(IRBuilder<>& builder, Value* pointer, std::uint64_t index) const {
        Value* skipped = builder.getInt64(index * element_bytes());
        Value* offset = offset_of(builder, pointer);
        if (!offset) return builder.CreateGEP(builder.getInt8Ty(), pointer, skipped);
        return place_(builder, builder.CreateAdd(offset, skipped));
    }

    void redirect_access(Instruction& access) const {
        IRBuilder<> builder(&access);
        Value* pointer = getLoadStorePointerOperand(&access);
        Type* type = getLoadStoreType(&access);
        if (!type->isVectorTy()) {
            access.replaceUsesOfWith(pointer, element_at(builder, pointer, 0));
            if (auto* load = dyn_cast<LoadInst>(&access)) return load->setAlignment(Align(1));
            return cast<StoreInst>(access).setAlignment(Align(1));
        }
        if (isa<LoadInst>(access)) {
            access.replaceAllUsesWith(component_by_component(builder, type, [&](unsigned i) {
                return builder.CreateAlignedLoad(type->getScalarType(),
                                                 element_at(builder, pointer, i), Align(1));
            }));
        } else {
            for (unsigned i = 0; i < component_count(type); ++i) {
                Value* part = builder.CreateExtractElement(access.getOperand(0), i);
                builder.CreateAlignedStore(part, element_at(builder, pointer, i), Align(1));
            }
        }
        access.eraseFromParent();
    }

    void spell(MemIntrinsic& operation) const {
        IRBuilder<> builder(&operation);
        IntegerType* type = builder.getIntNTy(element_bytes() * 8);
        const auto element = [&](std::uint64_t index) -> Value* {
            if (auto* copy = dyn_cast<MemTransferInst>(&operation)) {
                Value* source = element_at(builder, copy->getRawSource(), index);
                return builder.CreateAlignedLoad(type, source, Align(1));
            }
            Value* byte = builder.CreateZExt(cast<MemSetInst>(operation).getValue(), type);
            return builder.CreateMul(
                byte, builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
        };
        const std::uint64_t bytes = cast<ConstantInt>(operation.getLength())->getZExtValue();
        for (std::uint64_t i = 0; i < bytes / element_bytes(); ++i) {
            Value* value = element(i);
            builder.CreateAlignedStore(value, element_at(builder, operation.getRawDest(), i),
                                       Align(1));
        }
        operation.eraseFromParent();
    }

    AllocaInst& variable_;
    const DataLayout& layout_;
    Type* element_ = nullptr;
    bool is_regular_ = false;
    std::vector<GetElementPtrInst*> steps_;
    std::vector<Instruction*> accesses_;
    std::vector<MemIntrinsic*> bulk_;
    function_ref<Value*(IRBuilder<>&, Value*)> place_;
};

Value* call_query(IRBuilder<>& builder, StringRef name, unsigned axis) {
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(declare_query(module, name, builder.getInt32Ty()),
                              builder.getInt32(axis));
}

}  // namespace

WorkingCopy::WorkingCopy(Function& kernel, Vectors vectors) {
    ValueToValueMapTy copies;
    // Source lines must still belong to the kernel when the code goes back into it.
    if (MDNode* scope = kernel.getMetadata(LLVMContext::MD_dbg)) copies.MD()[scope].reset(scope);
    function_ = CloneFunction(&kernel, copies);
    narrow_loads(*function_);
    rewrite_instructions(*function_, vectors);

    std::vector<AllocaInst*> variables;
    for (Instruction& instruction : instructions(*function_)) {
        if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    }
    IRBuilder<> builder(&function_->front().front());
    Value* lane = call_query(builder, lane_query, 0);
    // It stands for a constant that is not yet chosen, and which the passes below must not fold.
    const WeakVH lane_count = call_query(builder, lane_query, 1);
    for (AllocaInst* variable : variables) widen_variable(*variable, lane, lane_count);

    run_passes(*function_, {createExpandReductionsPass()});
    if (vectors == Vectors::apart) run_passes(*function_, {createScalarizerPass()});
    run_passes(*function_, {createEarlyCSEPass(), createDeadCodeEliminationPass(),
                            createLowerSwitchPass(), createFixIrreduciblePass()});
    unify_exits();
    run_passes(*function_, {createUnreachableBlockEliminationPass(), createLoopSimplifyPass(),
                            createLCSSAPass()});
    if (!lane_count) return;
    for (Use& use : lane_count->uses()) lane_count_uses_.push_back(&use);
    set_lanes(1);
    cast<Instruction>(lane_count)->eraseFromParent();
}

WorkingCopy::~WorkingCopy() {
    Module& module = *function_->getParent();
    function_->eraseFromParent();
    if (Function* query = module.getFunction(lane_query)) query->eraseFromParent();
}

void WorkingCopy::widen_variable(AllocaInst& variable, Value* lane, Value* lane_count) {
    const DataLayout& layout = function_->getParent()->getDataLayout();
    const std::uint64_t bytes = alignTo(*variable.getAllocationSize(layout), variable.getAlign());
    IRBuilder<> builder(&variable);
    AllocaInst* shared = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
    shared->setAlignment(std::max(variable.getAlign(), Align(64)));
    variable_bytes_.emplace_back(shared, bytes);

    ElementAccesses accesses(variable);
    const std::uint64_t step = accesses.is_regular() ? accesses.element_bytes() : bytes;
    Value* own = builder.CreateGEP(builder.getInt8Ty(), shared,
                                   builder.CreateMul(lane, builder.getInt64(step)));
    if (accesses.is_regular()) {
        accesses.redirect([&](IRBuilder<>& at, Value* offset) {
            return at.CreateGEP(at.getInt8Ty(), own, at.CreateMul(offset, lane_count));
        });
    }
    replace(variable, own);
}

void WorkingCopy::unify_exits() {
    BasicBlock* exit = BasicBlock::Create(function_->getContext(), "exit");
    for (BasicBlock& block : *function_) {
        if (!succ_empty(&block)) continue;
        block.getTerminator()->eraseFromParent();
        BranchInst::Create(exit, &block);
    }
    exit->insertInto(function_);
    ReturnInst::Create(function_->getContext(), exit);
}

std::uint64_t WorkingCopy::private_bytes() const {
    std::uint64_t total = 0;
    for (const auto& [variable, bytes] : variable_bytes_) total += bytes;
    return total;
}

void WorkingCopy::set_lanes(unsigned lanes) {
    IRBuilder<> builder(function_->getContext());
    for (const auto& [variable, bytes] : variable_bytes_) {
        auto* type = ArrayType::get(builder.getInt8Ty(), bytes * lanes);
        if (variable) cast<AllocaInst>(variable)->setAllocatedType(type);
    }
    for (Use* use : lane_count_uses_) use->set(builder.getInt64(lanes));
}

void WorkingCopy::guard_local_size(unsigned axis, std::uint64_t local_size) {
    BasicBlock* body = &function_->front();
    BasicBlock* exit = &*find_if(*function_, [](BasicBlock& block) { return succ_empty(&block); });
    IRBuilder<> builder(BasicBlock::Create(function_->getContext(), "guard", function_, body));
    Value* id = call_query(builder, local_id_name, axis);
    builder.CreateCondBr(builder.CreateICmpULT(id, builder.getInt64(local_size)), body, exit);
}

void make_registers(Function& function) {
    run_passes(function,
               {createUnreachableBlockEliminationPass(), createPromoteMemoryToRegisterPass(),
                createEarlyCSEPass(), createAggressiveDCEPass(), createCFGSimplificationPass()});
}

}  // namespace yoke::compiler::packets
