#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/vector/packet_memory.hpp"

namespace yoke::compiler::packets {
namespace {

using namespace llvm;

/// Writes the wide form of one instruction.
class Widener {
public:
    Widener(PacketValues& values, Instruction& instruction, Mask mask)
        : values_(values), b_(values.builder), instruction_(instruction), mask_(mask) {}

    Value* write() {
        if (isa<LoadInst, StoreInst, AtomicRMWInst>(instruction_)) {
            return write_access(values_, instruction_, mask_);
        }
        Value* wide = at_once();
        return wide ? wide : write_for_each_lane(values_, instruction_, mask_);
    }

private:
    Value* operand(unsigned index) const { return instruction_.getOperand(index); }
    Value* wide(unsigned index) { return values_.wide(operand(index)); }
    bool is_uniform(const Value* value) const { return values_.shapes.of(value).is_uniform(); }
    Type* wide_type() const { return values_.wide_type(instruction_.getType()); }

    Value* scalar_if_uniform(Value* value) {
        const bool stays = is_uniform(value) && !value->getType()->isVectorTy();
        return stays ? values_.base(value) : values_.wide(value);
    }

    /// Null if there is no vector form.
    Value* at_once() {
        if (instruction_.isIntDivRem()) return division();
        if (isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, FreezeInst>(instruction_)) {
            return retyped([&](const Use& use) { return values_.wide(use); });
        }
        if (isa<ExtractValueInst>(instruction_))
            return retyped([&](const Use&) { return wide(0); });
        if (isa<GetElementPtrInst>(instruction_)) return address();
        if (isa<SelectInst>(instruction_)) return selection();
        if (isa<ExtractElementInst>(instruction_)) return extraction();
        if (isa<InsertElementInst>(instruction_)) return assembly();
        if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction_)) return shuffled(*shuffle);
        if (auto* call = dyn_cast<IntrinsicInst>(&instruction_)) return intrinsic(*call);
        if (callee_name(&instruction_).starts_with(math_prefix)) return math();
        return nullptr;
    }

    Value* retyped(function_ref<Value*(const Use&)> new_operand) {
        Instruction* made = instruction_.clone();
        made->mutateType(wide_type());
        for (const Use& use : instruction_.operands()) {
            made->setOperand(use.getOperandNo(), new_operand(use));
        }
        return b_.Insert(made);
    }

    Value* address() {
        if (instruction_.getType()->isVectorTy()) return nullptr;
        return retyped([&](const Use& use) { return scalar_if_uniform(use); });
    }

    Value* selection() {
        return retyped([&](const Use& use) {
            if (use.getOperandNo() != 0 || use->getType()->isVectorTy()) return values_.wide(use);
            if (is_uniform(use)) return values_.base(use);
            return values_.for_components(values_.wide(use), instruction_.getType());
        });
    }

    /// Processors divide no vectors of integers. A wider real quotient truncates to the right one,
    /// and adding a half to the dividend keeps it so when the division is a little inexact.
    Value* division() {
        const auto opcode = cast<BinaryOperator>(instruction_).getOpcode();
        const auto* constant = dyn_cast<ConstantInt>(operand(1));
        if (constant && !constant->isZero() && !constant->isMinusOne()) {
            return b_.CreateBinOp(opcode, wide(0), wide(1));
        }
        const unsigned bits = instruction_.getType()->getScalarSizeInBits();
        if (bits > 32) return nullptr;
        const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
        Type* real = wide_type()->getWithNewType(bits > 16 ? b_.getDoubleTy() : b_.getFloatTy());
        const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
        Value *dividend = wide(0), *divisor = wide(1);
        Value *above = b_.CreateCast(to_real, dividend, real),
              *below = b_.CreateCast(to_real, divisor, real);
        above = b_.CreateFAdd(above, b_.CreateCopySign(ConstantFP::get(real, 0.5), above));
        Value* ratio = is_uniform(operand(1))
                           ? b_.CreateFMul(above, b_.CreateFDiv(ConstantFP::get(real, 1), below))
                           : b_.CreateFDiv(above, below);
        Value* quotient = b_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                        ratio, wide_type());
        if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
        return b_.CreateSub(dividend, b_.CreateMul(quotient, divisor));
    }

    /// The integer that holds one of these vectors, if shifts beat shuffles for it.
    Type* packed_type(Type* vector) {
        const unsigned bits = vector->getPrimitiveSizeInBits();
        const bool fits = vector->isIntOrIntVectorTy() && vector->getScalarSizeInBits() >= 8 &&
                          (bits == 16 || bits == 32);
        return fits ? values_.wide_type(b_.getIntNTy(bits)) : nullptr;
    }

    Value* component(Value* vector, unsigned index) {
        Type* type = vector->getType();
        if (Type* packed = packed_type(type)) {
            Value* whole = b_.CreateBitCast(values_.wide(vector), packed);
            return b_.CreateTrunc(b_.CreateLShr(whole, index * type->getScalarSizeInBits()),
                                  values_.wide_type(type->getScalarType()));
        }
        return b_.CreateShuffleVector(
            values_.wide(vector),
            createStrideMask(index, component_count(type), values_.lane_count));
    }

    static std::optional<unsigned> constant_index(const Value* index, const Type* vector) {
        const auto* constant = dyn_cast<ConstantInt>(index);
        if (!constant || constant->uge(component_count(vector))) return {};
        return constant->getZExtValue();
    }

    Value* extraction() {
        const auto index = constant_index(operand(1), operand(0)->getType());
        return index ? component(operand(0), *index) : nullptr;
    }

    /// Builds the vector from the whole chain of insertions at once.
    Value* assembly() {
        Type* type = instruction_.getType();
        SmallVector<Value*> parts(component_count(type));
        Value* rest = &instruction_;
        for (; auto* insertion = dyn_cast<InsertElementInst>(rest);
             rest = insertion->getOperand(0)) {
            const auto index = constant_index(insertion->getOperand(2), type);
            if (!index) break;
            if (!parts[*index]) parts[*index] = values_.wide(insertion->getOperand(1));
        }
        if (rest == &instruction_) return nullptr;
        for (unsigned i = 0; i < parts.size(); ++i) {
            if (!parts[i]) parts[i] = component(rest, i);
        }
        if (parts.size() == 1) return parts[0];
        if (Type* packed = packed_type(type)) return pack(parts, packed);
        return b_.CreateShuffleVector(concatenateVectors(b_, parts),
                                      createInterleaveMask(values_.lane_count, parts.size()));
    }

    Value* pack(ArrayRef<Value*> parts, Type* packed) {
        Value* whole = Constant::getNullValue(packed);
        const unsigned bits = parts[0]->getType()->getScalarSizeInBits();
        for (unsigned i = 0; i < parts.size(); ++i) {
            // An undefined component must not spoil its neighbours.
            Value* part = b_.CreateZExt(b_.CreateFreeze(parts[i]), packed);
            whole = b_.CreateOr(b_.CreateShl(part, i * bits), whole);
        }
        return b_.CreateBitCast(whole, wide_type());
    }

    Value* shuffled(const ShuffleVectorInst& shuffle) {
        const int size = component_count(operand(0)->getType()), lanes = values_.lane_count;
        SmallVector<int> picks;
        for (int lane = 0; lane < lanes; ++lane) {
            for (const int pick : shuffle.getShuffleMask()) {
                picks.push_back(pick < 0 ? pick
                                         : (pick / size * lanes + lane) * size + pick % size);
            }
        }
        return b_.CreateShuffleVector(wide(0), wide(1), picks);
    }

    Value* intrinsic(IntrinsicInst& call) {
        const Intrinsic::ID id = call.getIntrinsicID();
        if (!isTriviallyVectorizable(id) && !isa<WithOverflowInst>(call)) return nullptr;
        SmallVector<Value*> arguments;
        for (const Use& use : call.args()) {
            const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, use.getOperandNo());
            if (stays_scalar && !is_uniform(use)) return nullptr;
            arguments.push_back(stays_scalar ? values_.base(use) : values_.wide(use));
        }
        return b_.CreateIntrinsic(wide_type(), id, arguments,
                                  isa<FPMathOperator>(call) ? &call : nullptr);
    }

    Value* math() {
        SmallVector<Value*> arguments;
        for (Value* argument : cast<CallInst>(instruction_).args()) {
            arguments.push_back(values_.wide(argument));
        }
        return call_math(b_, cast<CallInst>(instruction_), wide_type(), arguments);
    }

    PacketValues& values_;
    IRBuilder<>& b_;
    Instruction& instruction_;
    const Mask mask_;
};

void write_once(PacketValues& values, Instruction& instruction) {
    Instruction* made = instruction.clone();
    for (Use& use : made->operands()) use.set(values.base(use));
    if (isa<AllocaInst>(made)) {
        BasicBlock& entry = values.builder.GetInsertBlock()->getParent()->getEntryBlock();
        made->insertInto(&entry, entry.begin());
    } else {
        values.builder.Insert(made);
    }
    if (!instruction.getType()->isVoidTy()) values.define(instruction, {made});
}

}  // namespace

void write_instruction(PacketValues& values, Instruction& instruction, Mask mask) {
    const Shapes& shapes = values.shapes;
    values.builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (shapes.runs_once(instruction)) return write_once(values, instruction);

    const Shape shape = shapes.of(&instruction);
    if (!shape.is_varying && !instruction.getType()->isVoidTy()) {
        const auto of = [&](Value* value) { return values.progression(value); };
        const ProgressionSource source{shapes.packet, shapes.specialisation, of};
        values.define(instruction, *derive_progression(instruction, source, values.builder));
        if (shape.is_certain()) return;
    }
    if (Value* wide = Widener(values, instruction, mask).write()) {
        values.define_wide(instruction, wide);
    }
}

}  // namespace yoke::compiler::packets
