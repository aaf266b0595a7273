#include "compiler/vector/packet_values.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace yoke::compiler::packets {

using namespace llvm;

PacketValues::PacketValues(const Shapes& shapes, const PassContext& context, Function& output)
    : shapes(shapes),
      context(context),
      lane_count(shapes.packet.lanes),
      builder(output.getContext()),
      output_(output) {
    builder.SetInsertPoint(new_block("entry"));
}

Value* PacketValues::base(Value* value) {
    if (auto* argument = dyn_cast<Argument>(value)) return output_.getArg(argument->getArgNo());
    return isa<Instruction>(value) ? read(slots(defined_, value).base) : value;
}

std::optional<Progression> PacketValues::progression(Value* value) {
    const Shape shape = shapes.of(value);
    if (shape.is_varying) return {};
    return Progression{base(value), shape.stride, shape.exactness,
                       shape.is_guess ? read(slots(defined_, value).holds) : nullptr};
}

Value* PacketValues::wide(Value* value) {
    const Shape shape = shapes.of(value);
    if (!shape.is_certain()) return read(slots(defined_, value).wide);
    if (shape.stride == 0) return splat(base(value));
    Type* type = value->getType();
    Type* step_type = type->isPointerTy() ? builder.getInt64Ty() : type;
    SmallVector<Constant*> steps;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        steps.push_back(ConstantInt::getSigned(step_type, lane * shape.stride));
    }
    Constant* offsets = ConstantVector::get(steps);
    if (type->isPointerTy()) return builder.CreateGEP(builder.getInt8Ty(), base(value), offsets);
    return builder.CreateAdd(splat(builder.CreateTrunc(base(value), type)), offsets);
}

void PacketValues::define(Instruction& instruction, const Progression& progression) {
    const Slots own = slots(defined_, &instruction);
    builder.CreateStore(progression.base, own.base);
    if (!own.holds) return;
    builder.CreateStore(progression.holds ? progression.holds : builder.getTrue(), own.holds);
}

void PacketValues::define_wide(Instruction& instruction, Value* wide) {
    builder.CreateStore(wide, slots(defined_, &instruction).wide);
}

void PacketValues::pass_phis(BasicBlock* from, BasicBlock* to, Value* lanes) {
    for (PHINode& phi : to->phis()) pass(phi, phi.getIncomingValueForBlock(from), lanes);
}

void PacketValues::pass(PHINode& phi, Value* value, Value* lanes) {
    const Slots target = slots(passed_, &phi);
    if (target.wide) {
        Value* passed = wide(value);
        if (lanes) {
            Value* chosen = for_components(lanes, phi.getType());
            passed = builder.CreateSelect(chosen, passed, read(target.wide));
        }
        builder.CreateStore(passed, target.wide);
    }
    if (!target.base) return;
    // The phi is not at a join, so all the lanes that come take one edge.
    const auto pass_scalar = [&](Value* scalar, AllocaInst* slot) {
        builder.CreateStore(lanes ? builder.CreateSelect(any(lanes), scalar, read(slot)) : scalar,
                            slot);
    };
    const Progression known =
        isa<UndefValue>(value)
            ? Progression{Constant::getNullValue(target.base->getAllocatedType())}
            : *progression(value);
    pass_scalar(known.base, target.base);
    if (target.holds) pass_scalar(known.holds ? known.holds : builder.getTrue(), target.holds);
}

void PacketValues::receive_phis(BasicBlock* block) {
    for (PHINode& phi : block->phis()) {
        const auto sources = slots(passed_, &phi).each(), targets = slots(defined_, &phi).each();
        for (const auto [source, target] : zip(sources, targets)) {
            if (source) builder.CreateStore(read(source), target);
        }
    }
}

void PacketValues::forget_passed(BasicBlock* block, IRBuilder<>& at) {
    for (PHINode& phi : block->phis()) forget(slots(passed_, &phi), at);
}

void PacketValues::forget_defined(BasicBlock* block, IRBuilder<>& at) {
    for (Instruction& instruction : *block) {
        if (instruction.isUsedOutsideOfBlock(block)) forget(slots(defined_, &instruction), at);
    }
}

void PacketValues::forget(const Slots& slots, IRBuilder<>& at) {
    for (AllocaInst* slot : slots.each()) {
        if (slot) at.CreateStore(PoisonValue::get(slot->getAllocatedType()), slot);
    }
}

Type* PacketValues::wide_type(Type* type) const {
    if (auto* record = dyn_cast<StructType>(type)) {
        SmallVector<Type*> fields;
        for (Type* field : record->elements()) fields.push_back(wide_type(field));
        return StructType::get(type->getContext(), fields);
    }
    return FixedVectorType::get(type->getScalarType(), lane_count * component_count(type));
}

Value* PacketValues::splat(Value* value) {
    if (!value->getType()->isVectorTy()) return builder.CreateVectorSplat(lane_count, value);
    const unsigned components = component_count(value->getType());
    SmallVector<int> picks;
    for (unsigned i = 0; i < lane_count * components; ++i) picks.push_back(i % components);
    return builder.CreateShuffleVector(value, picks);
}

Value* PacketValues::for_components(Value* lanes, Type* type) {
    if (!type->isVectorTy()) return lanes;
    return builder.CreateShuffleVector(lanes,
                                       createReplicatedMask(component_count(type), lane_count));
}

Value* PacketValues::lanes_of(Mask mask) {
    return mask.is_full() ? splat(builder.getTrue()) : mask.lanes;
}

Value* PacketValues::bits_of(Value* lanes) {
    return builder.CreateBitCast(lanes, builder.getIntNTy(lane_count));
}

Value* PacketValues::any(Value* lanes) {
    return builder.CreateIsNotNull(bits_of(lanes));
}

Value* PacketValues::all(Value* lanes) {
    return builder.CreateICmpEQ(bits_of(lanes), builder.getInt(APInt::getAllOnes(lane_count)));
}

AllocaInst* PacketValues::new_slot(Type* type) {
    BasicBlock& entry = output_.getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

BasicBlock* PacketValues::new_block(const char* name) {
    return BasicBlock::Create(output_.getContext(), name, &output_);
}

Value* PacketValues::either(Value* condition, Arm usual, Arm rare) {
    const std::array arms{std::pair(new_block("usual"), usual), std::pair(new_block("rare"), rare)};
    BasicBlock* merged = new_block("merged");
    builder.CreateCondBr(condition, arms[0].first, arms[1].first, usually_true());
    PHINode* result = nullptr;
    for (const auto& [block, write] : arms) {
        builder.SetInsertPoint(block);
        if (Value* value = write()) {
            if (!result) result = PHINode::Create(value->getType(), 2, "", merged);
            result->addIncoming(value, builder.GetInsertBlock());
        }
        builder.CreateBr(merged);
    }
    builder.SetInsertPoint(merged);
    return result;
}

MDNode* PacketValues::usually_true() {
    return MDBuilder(output_.getContext()).createBranchWeights(31, 1);
}

PacketValues::Slots PacketValues::slots(SlotTable& table, Value* value) {
    const auto [entry, is_new] = table.try_emplace(value);
    if (is_new) {
        const Shape shape = shapes.of(value);
        Slots& made = entry->second;
        if (!shape.is_varying) made.base = new_slot(base_type(value->getType(), shape.stride));
        if (shape.is_guess) made.holds = new_slot(builder.getInt1Ty());
        if (!shape.is_certain()) made.wide = new_slot(wide_type(value->getType()));
    }
    return entry->second;
}

Value* PacketValues::read(AllocaInst* slot) {
    return builder.CreateLoad(slot->getAllocatedType(), slot);
}

}  // namespace yoke::compiler::packets
