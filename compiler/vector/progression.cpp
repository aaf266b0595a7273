#include "compiler/vector/progression.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vector/kernel_graph.hpp"

namespace yoke::compiler::packets {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using Result = std::optional<Progression>;

/// Keeps products of strides far from overflow.
constexpr std::int64_t max_stride = std::int64_t{1} << 40;

/// A sum of multiples of the ids along one axis, modulo 2^32.
struct IdSum {
    std::uint32_t local = 0, group = 0, offset = 0, constant = 0;

    IdSum plus(const IdSum& other, std::uint32_t factor) const {
        return {local + other.local * factor, group + other.group * factor,
                offset + other.offset * factor, constant + other.constant * factor};
    }
};

std::optional<IdSum> id_sum(Value* value, unsigned axis, const DataLayout& layout, int depth) {
    if (depth == 0 || !(value->getType()->isIntegerTy(32) || value->getType()->isIntegerTy(64))) {
        return {};
    }
    if (auto* constant = dyn_cast<ConstantInt>(value)) {
        return IdSum{.constant = static_cast<std::uint32_t>(constant->getZExtValue())};
    }
    if (is_query(value, local_id_name, axis)) return IdSum{.local = 1};
    if (is_query(value, group_id_name, axis)) return IdSum{.group = 1};
    if (is_query(value, global_offset_name, axis)) return IdSum{.offset = 1};
    if (isa<TruncInst, ZExtInst, SExtInst>(value)) {
        return id_sum(cast<CastInst>(value)->getOperand(0), axis, layout, depth - 1);
    }
    auto* operation = dyn_cast<BinaryOperator>(value);
    if (!operation) return {};
    Value *left = operation->getOperand(0), *right = operation->getOperand(1);
    const auto a = id_sum(left, axis, layout, depth - 1);
    const auto b = a ? id_sum(right, axis, layout, depth - 1) : std::nullopt;
    if (!b) return {};
    const auto* constant = dyn_cast<ConstantInt>(right);
    const unsigned opcode = operation->getOpcode();
    if (opcode == Instruction::Add ||
        (opcode == Instruction::Or && haveNoCommonBitsSet(left, right, layout))) {
        return a->plus(*b, 1);
    }
    if (opcode == Instruction::Mul && constant) return IdSum{}.plus(*a, b->constant);
    if (opcode == Instruction::Shl && constant && b->constant < 32) {
        return IdSum{}.plus(*a, 1U << b->constant);
    }
    return {};
}

class Derivation {
public:
    Derivation(Instruction& instruction, const ProgressionSource& source, IRBuilder<>& builder)
        : instruction_(instruction),
          source_(source),
          layout_(instruction.getModule()->getDataLayout()),
          b_(builder) {}

    Result run() {
        Type* type = instruction_.getType();
        if (!is_tracked(type)) return {};
        if (callee_name(&instruction_) == lane_query) return Progression{b_.getInt64(0), 1};
        bool is_level = true;
        for (Value* operand : operands()) {
            const Result known = is_tracked(operand->getType()) ? source_.of(operand) : Result{};
            if (!known) return {};
            is_level &= known->stride == 0;
            if (known->holds) require(known->holds);
            is_doubtful_ |= known->is_doubtful;
        }
        Result result = is_level ? level() : sloped();
        if (!result || std::abs(result->stride) > max_stride) return {};
        if (type->isIntegerTy()) fit(*result);
        if (type->isIntegerTy(1) && result->stride != 0) return {};
        result->holds = holds_;
        result->is_doubtful = is_doubtful_;
        return result;
    }

private:
    /// The first and last lanes of a value, as i64s with every other lane between them.
    struct Ends {
        Value* first;
        Value* last;
        std::int64_t stride;
    };

    static bool is_tracked(const Type* type) {
        return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
    }

    User::op_range operands() const {
        auto* call = dyn_cast<CallInst>(&instruction_);
        return call ? call->args() : instruction_.operands();
    }

    Value* operand(unsigned index) const { return instruction_.getOperand(index); }
    Progression of(Value* value) const { return *source_.of(value); }
    std::int64_t span(std::int64_t stride) const { return stride * (source_.packet.lanes - 1); }

    static unsigned bits(const Value* value) {
        return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
    }

    /// The packet covers so little of the value's range that it can wrap at most once.
    bool is_compact(const Value* value, std::int64_t stride) const {
        return bits(value) > 2 && std::abs(span(stride)) >> (bits(value) - 2) == 0;
    }

    Value* frozen(Value* value) { return isa<Constant>(value) ? value : b_.CreateFreeze(value); }

    void require(Value* condition) {
        holds_ = holds_ ? b_.CreateAnd(holds_, frozen(condition)) : frozen(condition);
    }

    /// What an i32 adds to a global id, if it is that id give or take a constant and cannot wrap.
    std::optional<std::int32_t> distance_from_id(Value* value) const {
        if (!source_.specialisation.ids_are_small || bits(value) != 32) return {};
        const unsigned axis = source_.packet.axis;
        const auto sum = id_sum(value, axis, layout_, 8);
        if (!sum || sum->local != 1 || sum->offset > 1) return {};
        if (sum->group != 0 && sum->group != source_.specialisation.local_size[axis]) return {};
        const auto distance = static_cast<std::int32_t>(sum->constant);
        return distance <= 1 ? std::optional(distance) : std::nullopt;
    }

    bool is_exact(Value* value, bool is_signed) const {
        const Progression known = of(value);
        if (known.stride == 0 || bits(value) == 64) return true;
        if (known.exactness == Exactness::wraps) return false;
        return known.exactness == exactness(is_signed) || is_non_negative(value, 4);
    }

    bool is_non_negative(Value* value, int depth) const {
        if (isKnownNonNegative(value, layout_) || distance_from_id(value).value_or(-1) >= 0) {
            return true;
        }
        Value *left = nullptr, *right = nullptr;
        const bool keeps_sign = match(value, m_NSWAdd(m_Value(left), m_Value(right))) ||
                                match(value, m_NSWMul(m_Value(left), m_Value(right))) ||
                                match(value, m_NSWShl(m_Value(left), m_Value(right)));
        return keeps_sign && depth > 0 && is_non_negative(left, depth - 1) &&
               is_non_negative(right, depth - 1);
    }

    static Exactness exactness(bool is_signed) {
        return is_signed ? Exactness::as_signed : Exactness::as_unsigned;
    }

    Value* wide_base(Value* value, bool is_signed) {
        Value* base = of(value).base;
        if (base->getType()->isPointerTy()) return b_.CreatePtrToInt(base, b_.getInt64Ty());
        return b_.CreateIntCast(base, b_.getInt64Ty(), is_signed);
    }

    void require_no_wrap(Value* first, std::int64_t stride, bool is_signed) {
        const unsigned width = bits(first);
        const APInt most = is_signed ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
        const APInt limit = (stride > 0 ? most : most + 1) - span(stride);
        const auto within = stride > 0 ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE;
        require(b_.CreateICmp(is_signed ? ICmpInst::getSignedPredicate(within) : within, first,
                              b_.getInt(limit)));
    }

    Result extended(Value* value, bool is_signed) {
        const std::int64_t stride = of(value).stride;
        Value* base = wide_base(value, is_signed);
        if (!is_exact(value, is_signed)) {
            if (!is_compact(value, stride)) return {};
            Value* first = b_.CreateTrunc(base, value->getType());
            require_no_wrap(first, stride, is_signed);
            base = b_.CreateIntCast(first, b_.getInt64Ty(), is_signed);
        }
        return Progression{base, stride, Exactness::as_signed};
    }

    std::optional<Ends> ends(Value* value, bool is_signed) {
        const Result wide = extended(value, is_signed);
        if (!wide) return {};
        if (wide->stride == 0) return Ends{wide->base, wide->base, 0};
        if (bits(value) == 64) require_no_wrap(wide->base, wide->stride, is_signed);
        return Ends{wide->base, b_.CreateAdd(wide->base, b_.getInt64(span(wide->stride))),
                    wide->stride};
    }

    /// Narrow values' ends may lie outside their type's range, and are ordered as signed i64s.
    static CmpInst::Predicate for_ends(CmpInst::Predicate predicate, const Value* value) {
        const bool changes = bits(value) < 64 && CmpInst::isUnsigned(predicate);
        return changes ? ICmpInst::getSignedPredicate(predicate) : predicate;
    }

    void fit(Progression& result) {
        Type* type = instruction_.getType();
        const std::int64_t stride = SignExtend64(result.stride, bits(&instruction_));
        if (stride != result.stride) result.exactness = Exactness::wraps;
        result.stride = stride;
        if (stride == 0) {
            result = {b_.CreateTrunc(result.base, type)};
        } else if (result.exactness == Exactness::wraps && distance_from_id(&instruction_)) {
            result.base = b_.CreateSExt(b_.CreateTrunc(result.base, type), b_.getInt64Ty());
            result.exactness = Exactness::as_signed;
        }
    }

    /// Every operand is the same in all lanes, or is guessed to be.
    Result level() {
        if (isa<LoadInst>(instruction_) || !isSafeToSpeculativelyExecute(&instruction_)) return {};
        if (!b_.GetInsertBlock()) return Progression{PoisonValue::get(instruction_.getType())};
        Instruction* copy = instruction_.clone();
        copy->dropPoisonGeneratingFlags();
        for (const Use& use : operands()) copy->setOperand(use.getOperandNo(), of(use).base);
        return Progression{b_.Insert(copy)};
    }

    Result sloped() {
        switch (instruction_.getOpcode()) {
            case Instruction::Add:
            case Instruction::Sub: return sum();
            case Instruction::Mul:
            case Instruction::Shl: return product();
            case Instruction::And:
            case Instruction::Or:
            case Instruction::Xor: return bitwise();
            case Instruction::AShr: return shifted(true);
            case Instruction::LShr: return shifted(false);
            case Instruction::SDiv:
            case Instruction::SRem: return divided(true);
            case Instruction::UDiv:
            case Instruction::URem: return divided(false);
            case Instruction::SExt: return extended(operand(0), true);
            case Instruction::ZExt: return extended(operand(0), false);
            case Instruction::Trunc: return truncated();
            case Instruction::Freeze: return converted(frozen(of(operand(0)).base));
            case Instruction::PtrToInt: return converted(wide_base(operand(0), false));
            case Instruction::IntToPtr:
            case Instruction::AddrSpaceCast: return pointer_cast();
            case Instruction::GetElementPtr: return address();
            case Instruction::ICmp: return compared();
            case Instruction::Select: return selected();
            default: return isa<MinMaxIntrinsic>(instruction_) ? clamped() : Result{};
        }
    }

    Progression converted(Value* base) const { return {base, of(operand(0)).stride}; }

    Result pointer_cast() {
        if (bits(operand(0)) != 64) return {};
        const auto opcode = cast<CastInst>(instruction_).getOpcode();
        return converted(b_.CreateCast(opcode, of(operand(0)).base, instruction_.getType()));
    }

    Result truncated() {
        Progression result = converted(of(operand(0)).base);
        const unsigned lost_bits = bits(operand(0)) - bits(&instruction_);
        if (is_exact(operand(0), true) && ComputeNumSignBits(operand(0), layout_) > lost_bits) {
            result.exactness = Exactness::as_signed;
        }
        return result;
    }

    /// An operation that may not overflow keeps the exactness that its operands have for free.
    Exactness kept_exactness() const {
        const bool is_disjoint = instruction_.getOpcode() == Instruction::Or;
        for (const bool is_signed : {true, false}) {
            const bool cannot_wrap = is_disjoint || (is_signed ? instruction_.hasNoSignedWrap()
                                                               : instruction_.hasNoUnsignedWrap());
            if (cannot_wrap && is_exact(operand(0), is_signed) && is_exact(operand(1), is_signed)) {
                return exactness(is_signed);
            }
        }
        return Exactness::wraps;
    }

    Result sum() {
        const Exactness kept = kept_exactness();
        Value* left = wide_base(operand(0), kept != Exactness::as_unsigned);
        Value* right = wide_base(operand(1), kept != Exactness::as_unsigned);
        const std::int64_t a = of(operand(0)).stride, b = of(operand(1)).stride;
        if (instruction_.getOpcode() == Instruction::Sub) {
            return Progression{b_.CreateSub(left, right), a - b, kept};
        }
        return Progression{b_.CreateAdd(left, right), a + b, kept};
    }

    Result product() {
        const auto* constant = dyn_cast<ConstantInt>(operand(1));
        if (!constant) return {};
        const Exactness kept = kept_exactness();
        std::int64_t factor = kept == Exactness::as_unsigned
                                  ? static_cast<std::int64_t>(constant->getZExtValue())
                                  : constant->getSExtValue();
        if (instruction_.getOpcode() == Instruction::Shl) {
            if (factor < 0 || factor > 40) return {};
            factor = std::int64_t{1} << factor;
        }
        std::int64_t stride = 0;
        if (MulOverflow(of(operand(0)).stride, factor, stride) || stride < -max_stride) return {};
        return Progression{b_.CreateMul(of(operand(0)).base, b_.getInt64(factor)), stride, kept};
    }

    /// Guesses that the other operand treats alike all the low bits in which the lanes differ.
    Result bitwise() {
        const unsigned opcode = instruction_.getOpcode();
        Value *moving = operand(0), *pattern = operand(1);
        if (opcode == Instruction::Or && haveNoCommonBitsSet(moving, pattern, layout_)) {
            return sum();
        }
        if (of(moving).stride == 0) std::swap(moving, pattern);
        const std::int64_t stride = of(moving).stride;
        if (of(pattern).stride != 0 || !is_compact(moving, stride)) return {};
        if (opcode == Instruction::Xor && match(pattern, m_AllOnes())) {
            const bool is_signed = is_exact(moving, true);
            return Progression{b_.CreateNot(of(moving).base), -stride,
                               is_signed ? Exactness::as_signed : Exactness::wraps};
        }
        const std::uint64_t fixed_bits = (stride & -stride) - 1;
        is_doubtful_ |= !isa<Constant>(pattern);
        const APInt* addend = nullptr;
        bool has_ones = (match(pattern, m_Add(m_Value(), m_APInt(addend))) && addend->isMask() &&
                         addend->ugt(1)) ||
                        match(pattern, m_Not(m_Shl(m_AllOnes(), m_Value())));
        if (const auto* constant = dyn_cast<ConstantInt>(pattern)) {
            const std::uint64_t moving_bits =
                (NextPowerOf2(std::abs(span(stride))) - 1) & ~fixed_bits;
            const std::uint64_t met = constant->getZExtValue() & moving_bits;
            if (met != 0 && met != moving_bits) return {};
            has_ones = met != 0;
        }
        Type* type = moving->getType();
        Value* first = b_.CreateTrunc(of(moving).base, type);
        Value* last = b_.CreateAdd(first, ConstantInt::getSigned(type, span(stride)));
        Value* other = of(pattern).base;
        Value* ones = b_.CreateOr(has_ones ? other : b_.CreateNot(other), fixed_bits);
        Value* low_ones =
            b_.CreateAnd(ones, b_.CreateNot(b_.CreateAdd(ones, ConstantInt::get(type, 1))));
        require(b_.CreateICmpULE(b_.CreateXor(first, last), low_ones));

        Value* base = b_.CreateBinOp(cast<BinaryOperator>(instruction_).getOpcode(), first, other);
        base = b_.CreateZExt(base, b_.getInt64Ty());
        if (has_ones == (opcode == Instruction::And)) return Progression{base, stride};
        return Progression{base, opcode == Instruction::Xor ? -stride : 0};
    }

    Result shifted(bool is_signed) {
        const std::int64_t stride = of(operand(0)).stride;
        if (of(operand(1)).stride != 0) return {};
        const auto* constant = dyn_cast<ConstantInt>(operand(1));
        const std::uint64_t amount = constant ? constant->getLimitedValue(62) : 62;
        const bool keeps_slope = stride % (std::int64_t{1} << amount) == 0;
        if (!keeps_slope && std::abs(span(stride)) >> amount != 0) return {};
        const auto range = ends(operand(0), is_signed);
        if (!range) return {};
        const auto opcode =
            is_signed || bits(operand(0)) < 64 ? Instruction::AShr : Instruction::LShr;
        Value* by = wide_base(operand(1), false);
        Value* first = b_.CreateBinOp(opcode, range->first, by);
        if (keeps_slope) return Progression{first, stride >> amount, exactness(is_signed)};
        is_doubtful_ |= !constant;
        require(b_.CreateICmpEQ(first, b_.CreateBinOp(opcode, range->last, by)));
        return Progression{first};
    }

    /// Guesses that every lane has the same quotient.
    Result divided(bool is_signed) {
        const std::int64_t stride = of(operand(0)).stride;
        const auto* constant = dyn_cast<ConstantInt>(operand(1));
        if (of(operand(1)).stride != 0) return {};
        if (constant && constant->getValue().ule(std::abs(span(stride)))) return {};
        const auto range = ends(operand(0), is_signed);
        if (!range) return {};
        is_doubtful_ |= !constant;
        Value* divisor = frozen(wide_base(operand(1), is_signed));
        Value* is_positive = b_.CreateICmpSGT(divisor, b_.getInt64(0));
        require(is_positive);
        require(b_.CreateICmpSGE(range->first, b_.getInt64(0)));
        divisor = b_.CreateSelect(is_positive, divisor, b_.getInt64(1));
        Value* quotient = b_.CreateUDiv(range->first, divisor);
        Value* multiple = b_.CreateMul(quotient, divisor);
        require(b_.CreateICmpULT(b_.CreateSub(range->last, multiple), divisor));
        const unsigned opcode = instruction_.getOpcode();
        if (opcode == Instruction::SDiv || opcode == Instruction::UDiv)
            return Progression{quotient};
        return Progression{b_.CreateSub(range->first, multiple), stride, exactness(is_signed)};
    }

    Result address() {
        auto& element = cast<GetElementPtrInst>(instruction_);
        const Progression pointer = of(element.getPointerOperand());
        std::int64_t stride = pointer.stride;
        SmallVector<Value*> indices;
        for (auto step = gep_type_begin(element); step != gep_type_end(element); ++step) {
            const Result index = step.isStruct() ? of(step.getOperand())  // A constant i32.
                                                 : extended(step.getOperand(), true);
            if (!index) return {};
            indices.push_back(index->base);
            const auto size = static_cast<std::int64_t>(
                layout_.getTypeAllocSize(step.getIndexedType()).getFixedValue());
            if (size != 0 && std::abs(index->stride) > max_stride / size) return {};
            stride += index->stride * size;
        }
        return Progression{b_.CreateGEP(element.getSourceElementType(), pointer.base, indices),
                           stride};
    }

    /// Guesses that every lane gives the same answer.
    Result compared() {
        const auto& comparison = cast<ICmpInst>(instruction_);
        if (comparison.isEquality()) return equated(comparison.getPredicate());
        const auto left = ends(operand(0), comparison.isSigned());
        const auto right = ends(operand(1), comparison.isSigned());
        if (!left || !right) return {};
        const auto predicate = for_ends(comparison.getPredicate(), operand(0));
        Value* answer = b_.CreateICmp(predicate, left->first, right->first);
        if (left->stride != right->stride) {
            require(b_.CreateICmpEQ(answer, b_.CreateICmp(predicate, left->last, right->last)));
        }
        return Progression{answer};
    }

    Result equated(CmpInst::Predicate predicate) {
        const std::int64_t stride = of(operand(0)).stride - of(operand(1)).stride;
        if (!is_compact(operand(0), stride)) return {};
        Value *rising = wide_base(operand(0), true), *goal = wide_base(operand(1), true);
        if (stride < 0) std::swap(rising, goal);
        Type* type = b_.getIntNTy(bits(operand(0)));
        Value* gap = b_.CreateTrunc(b_.CreateSub(goal, rising), type);
        if (stride == 0) {
            return Progression{b_.CreateICmp(predicate, gap, ConstantInt::get(type, 0))};
        }
        require(b_.CreateICmpUGT(gap, ConstantInt::get(type, std::abs(span(stride)))));
        return Progression{b_.getInt1(predicate == CmpInst::ICMP_NE)};
    }

    /// Between a moving value and a fixed one, such as an edge's index, guesses the moving one.
    Result selected() {
        const Progression condition = of(operand(0)), yes = of(operand(1)), no = of(operand(2));
        if (condition.stride != 0) return {};
        if (yes.stride == no.stride) {
            return Progression{b_.CreateSelect(condition.base, yes.base, no.base), yes.stride,
                               yes.exactness == no.exactness ? yes.exactness : Exactness::wraps};
        }
        const bool guesses_yes = no.stride == 0 || (no.stride < 0 && yes.stride > 0);
        require(guesses_yes ? condition.base : b_.CreateNot(condition.base));
        return guesses_yes ? yes : no;
    }

    /// Guesses that no lane meets the bound.
    Result clamped() {
        const auto& clamp = cast<MinMaxIntrinsic>(instruction_);
        Value *moving = operand(0), *bound = operand(1);
        if (of(moving).stride == 0) std::swap(moving, bound);
        const auto range = of(bound).stride == 0 ? ends(moving, clamp.isSigned()) : std::nullopt;
        if (!range) return {};
        const auto keeps = for_ends(CmpInst::getNonStrictPredicate(clamp.getPredicate()), moving);
        const bool last_is_nearer = ICmpInst::isLE(keeps) == (range->stride > 0);
        require(b_.CreateICmp(keeps, last_is_nearer ? range->last : range->first,
                              wide_base(bound, clamp.isSigned())));
        return Progression{range->first, range->stride, exactness(clamp.isSigned())};
    }

    Instruction& instruction_;
    const ProgressionSource& source_;
    const DataLayout& layout_;
    IRBuilder<>& b_;
    Value* holds_ = nullptr;
    bool is_doubtful_ = false;
};

}  // namespace

std::optional<Progression> derive_progression(Instruction& instruction,
                                              const ProgressionSource& source,
                                              IRBuilder<>& builder) {
    return Derivation(instruction, source, builder).run();
}

}  // namespace yoke::compiler::packets
