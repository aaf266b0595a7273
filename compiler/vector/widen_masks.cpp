#include "compiler/vector/widen_masks.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace yoke::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

class MaskWidener {
public:
    MaskWidener(Function& function, unsigned register_lanes)
        : function_(function), register_lanes_(register_lanes) {}

    void run() {
        std::vector<Instruction*> users;
        for (Instruction& instruction : instructions(function_)) {
            if (!is_logic(&instruction)) users.push_back(&instruction);
        }
        for (Instruction* user : users) replace_test(*user);
        for (Instruction* user : users) {
            for (Use& use : user->operands()) replace_operand(use);
        }
        while (!unfinished_.empty()) finish(*unfinished_.pop_back_val());
    }

private:
    bool is_mask(const Value* value) const {
        const auto* type = dyn_cast<FixedVectorType>(value->getType());
        return type && type->isIntOrIntVectorTy(1) && type->getNumElements() >= register_lanes_ &&
               isPowerOf2_32(type->getNumElements());
    }

    /// It makes a mask from masks.
    bool is_logic(const Value* value) const {
        const auto* instruction = dyn_cast<Instruction>(value);
        return instruction && is_mask(value) &&
               (instruction->isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(value));
    }

    /// Tests for any lane or for all of them need the bits of only one register.
    void replace_test(Instruction& test) {
        Value* mask = nullptr;
        const APInt* bits = nullptr;
        CmpInst::Predicate predicate{};
        if (!match(&test, m_ICmp(predicate, m_BitCast(m_Value(mask)), m_APInt(bits))) ||
            !is_mask(mask) || !test.getType()->isIntegerTy() || !CmpInst::isEquality(predicate) ||
            !(bits->isZero() || bits->isAllOnes())) {
            return;
        }
        Value* lanes = wide(mask);
        IRBuilder<> builder(&test);
        Value* merged = nullptr;
        for (unsigned first = 0; first < bits->getBitWidth(); first += register_lanes_) {
            SmallVector<int> picks;
            for (unsigned i = 0; i < register_lanes_; ++i) picks.push_back(first + i);
            Value* part = builder.CreateShuffleVector(lanes, picks);
            const auto merge = bits->isZero() ? Instruction::Or : Instruction::And;
            merged = merged ? builder.CreateBinOp(merge, merged, part) : part;
        }
        Value* signs =
            builder.CreateBitCast(builder.CreateIsNeg(merged), builder.getIntNTy(register_lanes_));
        test.replaceAllUsesWith(builder.CreateICmp(
            predicate, signs, builder.getInt(bits->zextOrTrunc(register_lanes_))));
    }

    void replace_operand(Use& use) {
        auto* source = dyn_cast<Instruction>(use.get());
        auto* user = cast<Instruction>(use.getUser());
        if (!source || !is_mask(source)) return;
        if (!is_logic(source) && source->getParent() == user->getParent()) return;
        use.set(IRBuilder<>(user).CreateIsNeg(wide(source)));
    }

    Value* wide(Value* mask) {
        if (Value* known = wide_.lookup(mask)) return known;
        Value* made = widen(mask);
        wide_[mask] = made;
        return made;
    }

    Value* widen(Value* mask) {
        Type* type = mask->getType()->getWithNewBitWidth(32);
        auto* source = dyn_cast<Instruction>(mask);
        if (!source) return ConstantExpr::getSExt(cast<Constant>(mask), type);
        if (auto* phi = dyn_cast<PHINode>(source)) {
            unfinished_.push_back(phi);
            return PHINode::Create(type, phi->getNumIncomingValues(), "", phi);
        }
        IRBuilder<> builder(source->getNextNode());
        if (!is_logic(source)) return builder.CreateSExt(source, type);
        const auto operand = [&](unsigned index) { return wide(source->getOperand(index)); };
        if (isa<FreezeInst>(source)) return builder.CreateFreeze(operand(0));
        if (auto* logic = dyn_cast<BinaryOperator>(source)) {
            return builder.CreateBinOp(logic->getOpcode(), operand(0), operand(1));
        }
        Value* condition = source->getOperand(0);
        if (!is_mask(condition)) return builder.CreateSelect(condition, operand(1), operand(2));
        // The code generator makes the same change, as it has no use for poison.
        if (match(source, m_LogicalAnd())) return builder.CreateAnd(operand(0), operand(1));
        if (match(source, m_LogicalOr())) return builder.CreateOr(operand(0), operand(2));
        return builder.CreateSelect(builder.CreateIsNeg(operand(0)), operand(1), operand(2));
    }

    void finish(PHINode& phi) {
        auto* made = cast<PHINode>(wide_.lookup(&phi));
        for (const Use& use : phi.incoming_values()) {
            made->addIncoming(wide(use), phi.getIncomingBlock(use));
        }
    }

    Function& function_;
    const unsigned register_lanes_;
    DenseMap<Value*, Value*> wide_;
    SmallVector<PHINode*> unfinished_;
};

}  // namespace

void widen_masks(Function& function, const PassContext& context) {
    if (context.instruction_set == InstructionSet::avx512 || !context.is_enabled("wide-masks")) {
        return;
    }
    MaskWidener(function, context.register_bits() / 32).run();
}

}  // namespace yoke::compiler
