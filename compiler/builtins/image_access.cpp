// The vectoriser follows a work-item's own position through integer sums, comparisons and clamps,
// but not through floating point. So coordinates are kept as integers wherever that is exact.

#include "compiler/builtins/image_access.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

#include "compiler/builtins/builtin.hpp"
#include "compiler/builtins/pixel_codec.hpp"

namespace yoke::compiler::builtins {
namespace {

using llvm::Value;
using Ir = llvm::IRBuilder<>;

/// Well outside any image that a sampler can read, and small enough to convert and add to.
constexpr std::int32_t far_outside = 4 * GridCoordinate::max_term;

/// A position along one axis that a read takes pixels from.
struct Tap {
    Value* index = nullptr;      ///< Inside the image, unless `is_inside` says otherwise.
    Value* is_inside = nullptr;  ///< Null unless the border may stand in for the pixel.
};

struct Taps {
    Tap first;
    Tap second;
    Value* weight = nullptr;  ///< Of the second. Null if there is only the first.
};

Value* clamped(Ir& ir, Value* value, Value* least, Value* greatest) {
    return ir.CreateBinaryIntrinsic(
        llvm::Intrinsic::smax, ir.CreateBinaryIntrinsic(llvm::Intrinsic::smin, value, greatest),
        least);
}

/// Applies a sampler along one axis. What OpenCL leaves undefined is clamped to the edge.
class AxisSampler {
public:
    AxisSampler(Ir& ir, Value* size, SamplerBits bits)
        : ir_(ir),
          size_(size),
          mode_(bits & sampler::address_mask),
          is_normalised_((bits & sampler::normalised) != 0),
          is_linear_((bits & sampler::filter_linear) != 0) {}

    Taps at(Value* coordinate, unsigned lane) const {
        Value* position = lane_of(ir_, coordinate, lane);
        if (position->getType()->isIntegerTy()) return {tap(position)};
        const std::optional<GridCoordinate> grid = grid_coordinate_of(*coordinate, lane);
        if (!is_normalised_ && grid && grid->terms.size() == 1 &&
            std::abs(grid->offset) <= GridCoordinate::max_term) {
            return on_grid(grid->terms.front(), grid->offset);
        }
        return anywhere(is_normalised_ ? unnormalised(position) : position);
    }

    /// Layers are never filtered or normalised.
    Taps layer_at(Value* coordinate, unsigned lane) const {
        Value* position = lane_of(ir_, coordinate, lane);
        if (position->getType()->isIntegerTy()) return {{inside(position)}};
        return {{inside(whole(apply(llvm::Intrinsic::rint, limited(position))))}};
    }

private:
    Value* real(double value) const { return llvm::ConstantFP::get(ir_.getFloatTy(), value); }
    Value* apply(llvm::Intrinsic::ID id, Value* x) const { return ir_.CreateUnaryIntrinsic(id, x); }

    Value* limited(Value* position) const {
        return at_most(ir_, at_least(ir_, position, -far_outside), far_outside);
    }

    /// Relaxed maths may let a NaN through, and that must not become an arbitrary address.
    Value* whole(Value* rounded) const {
        return ir_.CreateFreeze(ir_.CreateFPToSI(rounded, ir_.getInt32Ty()));
    }

    Value* inside(Value* index) const {
        return clamped(ir_, index, ir_.getInt32(0), ir_.CreateNSWSub(size_, ir_.getInt32(1)));
    }

    Tap tap(Value* index) const {
        if (mode_ != sampler::address_clamp) return {inside(index)};
        return {index, ir_.CreateICmpULT(index, size_)};
    }

    /// The index is at most one past either edge.
    Tap wrapped_tap(Value* index) const {
        if (!is_normalised_ || mode_ != sampler::address_repeat) return tap(index);
        Value* raised =
            ir_.CreateSelect(ir_.CreateIsNeg(index), ir_.CreateAdd(index, size_), index);
        return tap(ir_.CreateSelect(ir_.CreateICmpSLT(index, size_), raised, ir_.getInt32(0)));
    }

    Value* unnormalised(Value* position) const {
        if (mode_ == sampler::address_repeat) {
            position = ir_.CreateFSub(position, apply(llvm::Intrinsic::floor, position));
        } else if (mode_ == sampler::address_mirrored_repeat) {
            Value* periods = apply(llvm::Intrinsic::rint, ir_.CreateFMul(position, real(0.5)));
            Value* offset = ir_.CreateFSub(position, ir_.CreateFAdd(periods, periods));
            position = apply(llvm::Intrinsic::fabs, offset);
        }
        return ir_.CreateFMul(position, ir_.CreateSIToFP(size_, ir_.getFloatTy()));
    }

    Taps anywhere(Value* position) const {
        position = limited(is_linear_ ? ir_.CreateFSub(position, real(0.5)) : position);
        Value* floor = apply(llvm::Intrinsic::floor, position);
        Value* index = whole(floor);
        if (!is_linear_) return {wrapped_tap(index)};
        return {wrapped_tap(index), wrapped_tap(ir_.CreateAdd(index, ir_.getInt32(1))),
                ir_.CreateFSub(position, floor)};
    }

    Taps on_grid(const GridCoordinate::Term& term, double offset) const {
        if (is_linear_) offset -= 0.5;
        const double floor = std::floor(offset);
        Value* base = near_image(lane_of(ir_, term.source, term.lane), term.is_signed);
        if (term.is_subtracted) base = ir_.CreateNSWNeg(base);
        const auto tap_at = [&](double step) {
            return tap(ir_.CreateNSWAdd(base, ir_.getInt32(static_cast<std::int32_t>(step))));
        };
        if (!is_linear_ || offset == floor) return {tap_at(floor)};
        return {tap_at(floor), tap_at(floor + 1), real(offset - floor)};
    }

    /// An integer of any width as an i32, or one that is as surely outside the image.
    Value* near_image(Value* value, bool is_signed) const {
        llvm::Type* type = ir_.getIntNTy(std::max(value->getType()->getIntegerBitWidth(), 32U));
        value = ir_.CreateIntCast(value, type, is_signed);
        Value* limit = llvm::ConstantInt::get(type, far_outside);
        value = is_signed ? clamped(ir_, value, ir_.CreateNeg(limit), limit)
                          : ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, value, limit);
        return ir_.CreateTrunc(value, ir_.getInt32Ty());
    }

    Ir& ir_;
    Value* size_;
    SamplerBits mode_;
    bool is_normalised_;
    bool is_linear_;
};

class ImageWriter {
public:
    ImageWriter(llvm::CallInst& place, const ImageCall& call, const BoundImage& image)
        : place_(place), call_(call), image_(image), ir_(&place), codec_(ir_, image.format) {}

    Value* query() {
        if (call_.name == "get_image_channel_order") return answer(image_.format.channel_order);
        if (call_.name == "get_image_channel_data_type") return answer(image_.format.channel_type);
        if (!call_.axis_measured(0)) return nullptr;
        llvm::Type* type = place_.getType();
        Value* result = llvm::Constant::getNullValue(type);
        for (unsigned lane = 0; lane < lanes_of(type); ++lane) {
            const std::optional<unsigned> axis = call_.axis_measured(lane);
            if (!axis) continue;
            Value* size = ir_.CreateZExtOrTrunc(image_.size[*axis], type->getScalarType());
            result = type->isVectorTy() ? ir_.CreateInsertElement(result, size, lane) : size;
        }
        return result;
    }

    Value* read(SamplerBits bits) {
        if (!codec_.has_real_channels()) bits &= ~sampler::filter_linear;
        for (unsigned axis = 0; axis < call_.axes(); ++axis) {
            const AxisSampler along(ir_, image_.size[axis], bits);
            taps_[axis] = axis < call_.filtered_axes ? along.at(call_.coordinate, axis)
                                                     : along.layer_at(call_.coordinate, axis);
        }
        return codec_.colour_of(filtered(call_.axes(), image_.pixels, nullptr), place_.getType());
    }

    Value* write() {
        Value* stored = codec_.stored_from(call_.colour);
        Value* address = image_.pixels;
        Value* is_inside = nullptr;
        for (unsigned axis = call_.axes(); axis-- > 0;) {
            Value* index = lane_of(ir_, call_.coordinate, axis);
            is_inside = both(is_inside, ir_.CreateICmpULT(index, image_.size[axis]));
            address = moved(address, axis, index);
        }
        ir_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_inside, &place_, false));
        return ir_.CreateAlignedStore(stored, address, llvm::Align(1));
    }

private:
    Value* answer(std::uint32_t code) const {
        return llvm::ConstantInt::get(place_.getType(), code);
    }

    Value* both(Value* left, Value* right) {
        if (left == nullptr || right == nullptr) return left != nullptr ? left : right;
        return ir_.CreateAnd(left, right);
    }

    Value* moved(Value* address, unsigned axis, Value* index) {
        index = ir_.CreateSExt(index, ir_.getInt64Ty());
        if (axis == 0) return ir_.CreateGEP(codec_.stored_type(), address, index);
        return ir_.CreateGEP(ir_.getInt8Ty(), address,
                             ir_.CreateMul(index, image_.pitch_bytes[axis - 1]));
    }

    /// The channels that the taps of the first `axes` axes give, in a slice, row or pixel.
    Value* filtered(unsigned axes, Value* address, Value* is_inside) {
        if (axes == 0) return fetched(address, is_inside);
        const unsigned axis = axes - 1;
        const auto at = [&](const Tap& tap) {
            Value* inner = moved(address, axis, tap.index);
            return filtered(axis, inner, both(is_inside, tap.is_inside));
        };
        const auto& [first, second, weight] = taps_[axis];
        Value* near = at(first);
        if (weight == nullptr) return near;
        Value* far = at(second);
        Value* rest = ir_.CreateFSub(llvm::ConstantFP::get(weight->getType(), 1), weight);
        near = ir_.CreateFMul(near, spread_like(ir_, rest, near));
        return ir_.CreateIntrinsic(llvm::Intrinsic::fmuladd, far->getType(),
                                   {far, spread_like(ir_, weight, far), near});
    }

    /// Choosing the address, and not the colour, leaves a packet inside the image one scalar test.
    Value* fetched(Value* address, Value* is_inside) {
        if (is_inside != nullptr) address = ir_.CreateSelect(is_inside, address, border());
        return codec_.channels_of(
            ir_.CreateAlignedLoad(codec_.stored_type(), address, llvm::Align(1)));
    }

    /// A pixel of zeros. Orders without alpha give it an alpha of 1, like any other pixel.
    Value* border() {
        constexpr const char* name = "yoke.border";
        llvm::Module& module = *place_.getModule();
        llvm::Type* widest = with_lanes(ir_.getInt32Ty(), 4);
        return module.getOrInsertGlobal(name, widest, [&] {
            return new llvm::GlobalVariable(module, widest, true, llvm::GlobalValue::PrivateLinkage,
                                            llvm::Constant::getNullValue(widest), name, nullptr,
                                            llvm::GlobalValue::NotThreadLocal,
                                            image_.pixels->getType()->getPointerAddressSpace());
        });
    }

    llvm::CallInst& place_;
    const ImageCall& call_;
    const BoundImage& image_;
    Ir ir_;
    PixelCodec codec_;
    std::array<Taps, 3> taps_;
};

}  // namespace

Value* emit_image_call(llvm::CallInst& place, const ImageCall& call, const BoundImage& image,
                       SamplerBits sampler) {
    ImageWriter writer(place, call, image);
    if (call.coordinate == nullptr) return writer.query();
    return call.colour != nullptr ? writer.write() : writer.read(sampler);
}

}  // namespace yoke::compiler::builtins
