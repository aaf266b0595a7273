// Built-ins that change a value's type or mix its lanes.

#include <cmath>

#include "compiler/builtins/builtin.hpp"

namespace yoke::compiler::builtins {
namespace {

using llvm::Type;
using llvm::Value;
using Ir = llvm::IRBuilder<>;

enum class Rounding : std::uint8_t { nearest, to_zero, up, down };

Rounding take_rounding(llvm::StringRef& name, Rounding by_default) {
    if (name.consume_back("_rte")) return Rounding::nearest;
    if (name.consume_back("_rtz")) return Rounding::to_zero;
    if (name.consume_back("_rtp")) return Rounding::up;
    return name.consume_back("_rtn") ? Rounding::down : by_default;
}

/// An integer type, scalar or vector, with the sign that LLVM's types lack.
struct Integers {
    Type* type;
    bool is_signed;

    unsigned bits() const { return type->getScalarSizeInBits(); }
    unsigned value_bits() const { return bits() - (is_signed ? 1 : 0); }
    llvm::APInt greatest() const { return llvm::APInt::getLowBitsSet(bits(), value_bits()); }
    llvm::APInt least() const { return ~greatest(); }
    double past_greatest() const { return std::ldexp(1.0, static_cast<int>(value_bits())); }
};

Value* real(const Value* like, double value) {
    return llvm::ConstantFP::get(like->getType(), value);
}

Value* magnitude(Ir& ir, Value* value) {
    return ir.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
}

Value* bits_of(Ir& ir, Value* value) {
    Type* type = value->getType();
    return ir.CreateBitCast(value, type->getWithNewType(ir.getIntNTy(type->getScalarSizeInBits())));
}

Value* top_bit(Ir& ir, Value* value) {
    return ir.CreateIsNeg(bits_of(ir, value));
}

/// Combines the lanes from first to last.
Value* fold_lanes(Ir& ir, Value* value, llvm::function_ref<Value*(Value*, Value*)> combine) {
    Value* result = lane_of(ir, value, 0);
    for (unsigned lane = 1; lane < lanes_of(value->getType()); ++lane) {
        result = combine(result, lane_of(ir, value, lane));
    }
    return result;
}

Value* saturate_integer(Ir& ir, Value* value, const Integers& from, const Integers& to) {
    if (from.is_signed && (!to.is_signed || to.bits() < from.bits())) {
        Value* least = llvm::ConstantInt::get(from.type, to.least().sextOrTrunc(from.bits()));
        value = ir.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, least);
    }
    if (to.value_bits() >= from.value_bits()) return value;
    return ir.CreateBinaryIntrinsic(
        from.is_signed ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, value,
        llvm::ConstantInt::get(from.type, to.greatest().getZExtValue()));
}

Value* truncate_real(Ir& ir, Value* value, const Integers& to) {
    if (to.bits() < 32) {
        // LLVM takes a narrow result's upper bits for granted, so one that is out of range would
        // spill into the component that it is packed beside.
        Value* wide = ir.CreateFPToSI(value, to.type->getWithNewBitWidth(32));
        return ir.CreateTrunc(ir.CreateFreeze(wide), to.type);
    }
    return to.is_signed ? ir.CreateFPToSI(value, to.type) : ir.CreateFPToUI(value, to.type);
}

/// LLVM's own saturating conversions are made one lane at a time.
Value* saturate_real(Ir& ir, Value* value, const Integers& to) {
    value = at_least_single(ir, value);
    if (to.is_signed)
        value = ir.CreateSelect(ir.CreateFCmpORD(value, value), value, real(value, 0));
    value = at_least(ir, value, to.is_signed ? -to.past_greatest() : 0);
    if (static_cast<int>(to.value_bits()) <= value->getType()->getFPMantissaWidth()) {
        return truncate_real(ir, at_most(ir, value, to.past_greatest() - 1), to);
    }
    Value* fits = ir.CreateFCmpOLT(value, real(value, to.past_greatest()));
    return ir.CreateSelect(fits, truncate_real(ir, value, to),
                           llvm::ConstantInt::get(to.type, to.greatest()));
}

Value* round_to_whole(Ir& ir, Value* value, Rounding rounding) {
    switch (rounding) {
        case Rounding::nearest: return ir.CreateUnaryIntrinsic(llvm::Intrinsic::rint, value);
        case Rounding::up: return ir.CreateUnaryIntrinsic(llvm::Intrinsic::ceil, value);
        case Rounding::down: return ir.CreateUnaryIntrinsic(llvm::Intrinsic::floor, value);
        default: return value;
    }
}

/// Moves a result that was rounded to nearest by one step, if that went the wrong way.
Value* redirect(Ir& ir, Value* nearest, Value* is_above, Value* is_below, Rounding rounding) {
    Value* is_negative = top_bit(ir, nearest);
    Value* bits = bits_of(ir, nearest);
    Value* inwards = llvm::Constant::getAllOnesValue(bits->getType());
    Value* outwards = llvm::ConstantInt::get(bits->getType(), 1);
    Value* is_wrong = rounding == Rounding::up ? is_below : is_above;
    Value* step = inwards;
    if (rounding == Rounding::to_zero) is_wrong = ir.CreateSelect(is_negative, is_below, is_above);
    if (rounding == Rounding::up) step = ir.CreateSelect(is_negative, inwards, outwards);
    if (rounding == Rounding::down) step = ir.CreateSelect(is_negative, outwards, inwards);
    return ir.CreateSelect(is_wrong, ir.CreateBitCast(ir.CreateAdd(bits, step), nearest->getType()),
                           nearest);
}

Value* real_to_real(Ir& ir, Value* value, Type* to, Rounding rounding) {
    Value* nearest = ir.CreateFPCast(value, to);
    const bool is_exact = to->getScalarSizeInBits() >= value->getType()->getScalarSizeInBits();
    if (is_exact || rounding == Rounding::nearest) return nearest;
    Value* back = ir.CreateFPExt(nearest, value->getType());
    Value* is_above = ir.CreateFCmpOGT(back, value);
    return redirect(ir, nearest, is_above, ir.CreateFCmpOLT(back, value), rounding);
}

Value* integer_to_real(Ir& ir, Value* value, const Integers& from, Type* to, Rounding rounding) {
    if (to->getScalarType()->isHalfTy()) {
        // Single precision is exact well past the greatest half.
        Type* single = to->getWithNewType(ir.getFloatTy());
        return real_to_real(ir, integer_to_real(ir, value, from, single, Rounding::nearest), to,
                            rounding);
    }
    Value* nearest = from.is_signed ? ir.CreateSIToFP(value, to) : ir.CreateUIToFP(value, to);
    const bool is_exact = static_cast<int>(from.value_bits()) <= to->getFPMantissaWidth();
    if (is_exact || rounding == Rounding::nearest) return nearest;
    Value* back = saturate_real(ir, nearest, from);
    const auto is_less = from.is_signed ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_ULT;
    Value* is_past_range = ir.CreateFCmpOGE(nearest, real(nearest, from.past_greatest()));
    Value* is_above = ir.CreateOr(is_past_range, ir.CreateICmp(is_less, value, back));
    return redirect(ir, nearest, is_above, ir.CreateICmp(is_less, back, value), rounding);
}

Value* shuffle(const Builtin& builtin, unsigned source_count) {
    Ir& ir = builtin.ir;
    Value* mask = builtin.argument(source_count);
    const unsigned choices = builtin.lanes * source_count;
    Value* source = builtin.argument(0);
    if (source_count == 2) {
        source = ir.CreateShuffleVector(source, builtin.argument(1),
                                        llvm::to_vector(llvm::seq<int>(0, choices)));
    }
    Value* result = llvm::PoisonValue::get(builtin.result_type());
    for (unsigned lane = 0; lane < lanes_of(mask->getType()); ++lane) {
        Value* index = ir.CreateAnd(lane_of(ir, mask, lane), choices - 1);
        result = ir.CreateInsertElement(result, ir.CreateExtractElement(source, index), lane);
    }
    return result;
}

Value* multiply_add(Ir& ir, Value* x, Value* y, Value* z) {
    return ir.CreateIntrinsic(llvm::Intrinsic::fmuladd, x->getType(), {x, y, z});
}

Value* dot(Ir& ir, Value* left, Value* right) {
    Value* sum = nullptr;
    for (unsigned lane = 0; lane < lanes_of(left->getType()); ++lane) {
        Value* x = lane_of(ir, left, lane);
        Value* y = lane_of(ir, right, lane);
        sum = sum != nullptr ? multiply_add(ir, x, y, sum) : ir.CreateFMul(x, y);
    }
    return sum;
}

Value* cross(Ir& ir, Value* left, Value* right) {
    Value* result = llvm::Constant::getNullValue(left->getType());
    const auto product = [&](unsigned left_lane, unsigned right_lane) {
        Value* factor = lane_of(ir, left, left_lane % 3);
        return ir.CreateFMul(factor, lane_of(ir, right, right_lane % 3));
    };
    // Not fused, so that parallel vectors give exactly zero.
    for (unsigned lane = 0; lane < 3; ++lane) {
        Value* forwards = product(lane + 1, lane + 2);
        Value* difference = ir.CreateFSub(forwards, product(lane + 2, lane + 1));
        result = ir.CreateInsertElement(result, difference, lane);
    }
    return result;
}

/// A power of two that keeps the squares of a vector's lanes from overflowing or vanishing.
class Scaling {
public:
    Scaling(Ir& ir, Value* vector) : ir_(ir) {
        largest_ = fold_lanes(ir, magnitude(ir, vector), [&](Value* left, Value* right) {
            return ir.CreateSelect(ir.CreateFCmpOGT(left, right), left, right);
        });
        range_ = llvm::APFloat::semanticsMaxExponent(largest_->getType()->getFltSemantics());
    }

    /// At most one of these two changes a value.
    Value* enlarge(Value* value) const { return scale(value, power(), 0); }
    Value* shrink(Value* value) const { return scale(value, 0, -power()); }

    Value* apply(Value* value) const { return scale(value, power(), -power()); }
    Value* undo(Value* value) const { return scale(value, -power(), power()); }

private:
    int power() const { return range_ * 3 / 4; }
    Value* two_to(int power) const { return real(largest_, std::ldexp(1.0, power)); }

    Value* scale(Value* value, int power_if_small, int power_if_large) const {
        Value* is_small = ir_.CreateFCmpOLT(largest_, two_to(-range_ * 3 / 8));
        Value* is_large = ir_.CreateFCmpOGT(largest_, two_to(range_ / 2 - 3));
        Value* factor = ir_.CreateSelect(is_small, two_to(power_if_small), two_to(0));
        factor = ir_.CreateSelect(is_large, two_to(power_if_large), factor);
        return ir_.CreateFMul(value, spread_like(ir_, factor, value));
    }

    Ir& ir_;
    Value* largest_;
    int range_;
};

Value* fast_length(Ir& ir, Value* vector) {
    return ir.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, dot(ir, vector, vector));
}

Value* length(Ir& ir, Value* vector) {
    if (!vector->getType()->isVectorTy()) return magnitude(ir, vector);
    const Scaling scaling(ir, vector);
    return scaling.undo(fast_length(ir, scaling.apply(vector)));
}

/// One over the length, or one for a length of zero, in every lane.
Value* inverse_length(const Builtin& builtin, Value* vector) {
    Ir& ir = builtin.ir;
    Value* square = dot(ir, vector, vector);
    Value* inverse = builtin.library.apply(
        ir, "rsqrt", square->getType()->isFloatTy() ? "float" : "double", square);
    Value* factor =
        ir.CreateSelect(ir.CreateFCmpOEQ(square, real(square, 0)), real(square, 1), inverse);
    return spread_like(ir, factor, vector);
}

Value* fast_normalize(const Builtin& builtin, Value* vector) {
    return builtin.ir.CreateFMul(vector, inverse_length(builtin, vector));
}

/// Infinite lanes count as one each, and leave nothing of the others.
Value* without_infinities(Ir& ir, Value* vector) {
    Value* is_infinite = ir.CreateFCmpOEQ(magnitude(ir, vector), real(vector, INFINITY));
    Value* has_infinity = fold_lanes(
        ir, is_infinite, [&](Value* left, Value* right) { return ir.CreateOr(left, right); });
    Value* sign = ir.CreateBinaryIntrinsic(llvm::Intrinsic::copysign, real(vector, 1), vector);
    Value* limit = ir.CreateSelect(is_infinite, sign, ir.CreateFMul(vector, real(vector, 0)));
    return ir.CreateSelect(has_infinity, limit, vector);
}

Value* normalize(const Builtin& builtin, Value* vector) {
    Ir& ir = builtin.ir;
    vector = without_infinities(ir, vector);
    const Scaling scaling(ir, vector);
    // Shrinking comes last, or a lane far below the largest would underflow on the way.
    Value* enlarged = scaling.enlarge(vector);
    Value* factor = inverse_length(builtin, scaling.shrink(enlarged));
    return scaling.shrink(ir.CreateFMul(enlarged, factor));
}

Value* geometric_in_full_precision(const Builtin& builtin) {
    Ir& ir = builtin.ir;
    llvm::StringRef name = builtin.name;
    const bool is_fast = name.consume_front("fast_");
    const auto operand = [&](unsigned index) {
        return at_least_single(ir, builtin.argument(index));
    };
    if (name == "length") return (is_fast ? fast_length : length)(ir, operand(0));
    if (name == "normalize") return (is_fast ? fast_normalize : normalize)(builtin, operand(0));
    if (name != "dot" && name != "cross" && name != "distance") return nullptr;
    Value* left = operand(0);
    Value* right = operand(1);
    if (name == "distance") return (is_fast ? fast_length : length)(ir, ir.CreateFSub(left, right));
    return (name == "dot" ? dot : cross)(ir, left, right);
}

}  // namespace

Value* emit_conversion(const Builtin& builtin) {
    Ir& ir = builtin.ir;
    llvm::StringRef name = builtin.name;
    if (!name.consume_front("convert_")) return nullptr;
    Value* value = builtin.argument(0);
    const Integers from{value->getType(), !builtin.is_unsigned()};
    const Integers to{builtin.result_type(), !name.startswith("u")};
    const bool from_real = from.type->isFPOrFPVectorTy();
    if (to.type->isFPOrFPVectorTy()) {
        const Rounding rounding = take_rounding(name, Rounding::nearest);
        return from_real ? real_to_real(ir, value, to.type, rounding)
                         : integer_to_real(ir, value, from, to.type, rounding);
    }
    const Rounding rounding = take_rounding(name, Rounding::to_zero);
    const bool saturates = name.endswith("_sat");
    if (!from_real) {
        return ir.CreateIntCast(saturates ? saturate_integer(ir, value, from, to) : value, to.type,
                                from.is_signed);
    }
    value = round_to_whole(ir, at_least_single(ir, value), rounding);
    return saturates ? saturate_real(ir, value, to) : cast_real(ir, value, to.type, to.is_signed);
}

Value* cast_real(Ir& ir, Value* value, Type* to, bool is_signed) {
    // Out of range, OpenCL gives some value where LLVM gives poison.
    return ir.CreateFreeze(truncate_real(ir, value, {to, is_signed}));
}

Value* emit_load_or_store(const Builtin& builtin) {
    Ir& ir = builtin.ir;
    llvm::StringRef name = builtin.name;
    const bool stores = name.consume_front("vstore");
    if (!stores && !name.consume_front("vload")) return nullptr;
    const bool is_padded = name.consume_front("a");
    Type* type = stores ? builtin.argument(0)->getType() : builtin.result_type();
    Type* stored = name.startswith("_half") ? type->getWithNewType(ir.getHalfTy()) : type;
    const llvm::Align alignment(stored->getScalarSizeInBits() / 8);

    const unsigned stride = is_padded ? llvm::PowerOf2Ceil(lanes_of(type)) : lanes_of(type);
    Value* index = ir.CreateMul(builtin.argument(stores ? 1 : 0), ir.getInt64(stride));
    Value* address = ir.CreateGEP(stored->getScalarType(), builtin.argument(stores ? 2 : 1), index);
    if (!stores) return ir.CreateFPExt(ir.CreateAlignedLoad(stored, address, alignment), type);
    const Rounding rounding = take_rounding(name, Rounding::nearest);
    return ir.CreateAlignedStore(real_to_real(ir, builtin.argument(0), stored, rounding), address,
                                 alignment);
}

Value* emit_selection(const Builtin& builtin) {
    Ir& ir = builtin.ir;
    const llvm::StringRef name = builtin.name;
    if (name == "shuffle") return shuffle(builtin, 1);
    if (name == "shuffle2") return shuffle(builtin, 2);
    if (name == "any" || name == "all") {
        Value* combined = fold_lanes(ir, builtin.argument(0), [&](Value* left, Value* right) {
            return name == "any" ? ir.CreateOr(left, right) : ir.CreateAnd(left, right);
        });
        return ir.CreateZExt(top_bit(ir, combined), builtin.result_type());
    }
    if (name == "select") {
        Value* mask = builtin.argument(2);
        return ir.CreateSelect(builtin.lanes > 1 ? top_bit(ir, mask) : ir.CreateIsNotNull(mask),
                               builtin.argument(1), builtin.argument(0));
    }
    if (name != "bitselect") return nullptr;
    Value* first = bits_of(ir, builtin.argument(0));
    Value* changes = ir.CreateXor(first, bits_of(ir, builtin.argument(1)));
    Value* chosen = ir.CreateAnd(changes, bits_of(ir, builtin.argument(2)));
    return ir.CreateBitCast(ir.CreateXor(first, chosen), builtin.result_type());
}

Value* emit_geometric(const Builtin& builtin) {
    if (!builtin.result_type()->isFPOrFPVectorTy()) return nullptr;
    Value* result = geometric_in_full_precision(builtin);
    return result != nullptr ? builtin.ir.CreateFPTrunc(result, builtin.result_type()) : nullptr;
}

}  // namespace yoke::compiler::builtins
