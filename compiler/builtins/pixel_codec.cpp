#include "compiler/builtins/pixel_codec.hpp"

#include <llvm/ADT/StringExtras.h>

#include "compiler/builtins/builtin.hpp"
#include "compiler/cpu/unsupported.hpp"

namespace yoke::compiler::builtins {

using llvm::ConstantFP;
using llvm::ConstantInt;
using llvm::Type;
using llvm::Value;

struct PixelCodec::Order {
    std::uint32_t code;
    llvm::StringRef stored;  ///< The colour's components, as they lie in memory.
    llvm::StringRef read;    ///< What a read gives for red, green, blue and alpha.
};

struct PixelCodec::Encoding {
    enum Kind : std::uint8_t { normalised, integer, real };

    std::uint32_t code;
    Kind kind;
    unsigned bits;
    bool is_signed;

    std::int64_t greatest() const { return (std::int64_t{1} << (bits - (is_signed ? 1 : 0))) - 1; }
};

namespace {

using Encoding = PixelCodec::Encoding;

constexpr llvm::StringRef components = "rgba";

constexpr PixelCodec::Order orders[] = {
    {0x10b0, "r", "r001"},     // CL_R
    {0x10b1, "a", "000a"},     // CL_A
    {0x10b2, "rg", "rg01"},    // CL_RG
    {0x10b3, "ra", "r00a"},    // CL_RA
    {0x10b5, "rgba", "rgba"},  // CL_RGBA
    {0x10b6, "bgra", "rgba"},  // CL_BGRA
    {0x10b7, "argb", "rgba"},  // CL_ARGB
    {0x10b8, "r", "rrrr"},     // CL_INTENSITY
    {0x10b9, "r", "rrr1"},     // CL_LUMINANCE
    {0x10c3, "abgr", "rgba"},  // CL_ABGR
};

constexpr Encoding encodings[] = {
    {0x10d0, Encoding::normalised, 8, true},    // CL_SNORM_INT8
    {0x10d1, Encoding::normalised, 16, true},   // CL_SNORM_INT16
    {0x10d2, Encoding::normalised, 8, false},   // CL_UNORM_INT8
    {0x10d3, Encoding::normalised, 16, false},  // CL_UNORM_INT16
    {0x10d7, Encoding::integer, 8, true},       // CL_SIGNED_INT8
    {0x10d8, Encoding::integer, 16, true},      // CL_SIGNED_INT16
    {0x10d9, Encoding::integer, 32, true},      // CL_SIGNED_INT32
    {0x10da, Encoding::integer, 8, false},      // CL_UNSIGNED_INT8
    {0x10db, Encoding::integer, 16, false},     // CL_UNSIGNED_INT16
    {0x10dc, Encoding::integer, 32, false},     // CL_UNSIGNED_INT32
    {0x10dd, Encoding::real, 16, true},         // CL_HALF_FLOAT
    {0x10de, Encoding::real, 32, true},         // CL_FLOAT
};

template <class Row, std::size_t count>
const Row& row_for(const Row (&rows)[count], std::uint32_t code, const std::string& what) {
    const Row* row = std::ranges::find(rows, code, &Row::code);
    if (row == std::end(rows)) {
        throw Unsupported("it has no images of channel " + what + " 0x" + llvm::utohexstr(code));
    }
    return *row;
}

}  // namespace

PixelCodec::PixelCodec(llvm::IRBuilder<>& ir, PixelFormat format)
    : ir_(ir),
      order_(row_for(orders, format.channel_order, "order")),
      encoding_(row_for(encodings, format.channel_type, "type")) {}

bool PixelCodec::has_real_channels() const {
    return encoding_.kind != Encoding::integer;
}

Type* PixelCodec::stored_type() const {
    Type* scalar = ir_.getIntNTy(encoding_.bits);
    if (encoding_.kind == Encoding::real) {
        scalar = encoding_.bits == 16 ? ir_.getHalfTy() : ir_.getFloatTy();
    }
    return with_lanes(scalar, order_.stored.size());
}

Type* PixelCodec::channel_type() const {
    return stored_type()->getWithNewType(has_real_channels() ? ir_.getFloatTy() : ir_.getInt32Ty());
}

Value* PixelCodec::channels_of(Value* stored) const {
    switch (encoding_.kind) {
        case Encoding::normalised: return normalise(stored);
        case Encoding::real: return ir_.CreateFPExt(stored, channel_type());
        default: return ir_.CreateIntCast(stored, channel_type(), encoding_.is_signed);
    }
}

/// The reciprocal is taken in two parts, which gives the quotient correctly rounded for every
/// stored value. A single product is often one step off.
Value* PixelCodec::normalise(Value* stored) const {
    Type* type = channel_type();
    Value* whole =
        encoding_.is_signed ? ir_.CreateSIToFP(stored, type) : ir_.CreateUIToFP(stored, type);
    const auto greatest = static_cast<double>(encoding_.greatest());
    const double coarse = 1 / (greatest + 1);
    Value* rest = ir_.CreateFMul(whole, ConstantFP::get(type, 1 / greatest - coarse));
    Value* quotient = ir_.CreateIntrinsic(llvm::Intrinsic::fmuladd, type,
                                          {whole, ConstantFP::get(type, coarse), rest});
    return encoding_.is_signed ? at_least(ir_, quotient, -1) : quotient;
}

Value* PixelCodec::colour_of(Value* channels, Type* colour_type) const {
    Type* scalar = channels->getType()->getScalarType();
    Value* one = has_real_channels() ? ConstantFP::get(scalar, 1) : ConstantInt::get(scalar, 1);
    Value* colour = llvm::Constant::getNullValue(with_lanes(scalar, components.size()));
    for (unsigned lane = 0; lane < components.size(); ++lane) {
        const char source = order_.read[lane];
        if (source == '0') continue;
        Value* part = source == '1' ? one : lane_of(ir_, channels, order_.stored.find(source));
        colour = ir_.CreateInsertElement(colour, part, lane);
    }
    if (colour_type->isIntOrIntVectorTy()) return ir_.CreateBitCast(colour, colour_type);
    colour = ir_.CreateBitCast(colour, colour_type->getWithNewType(ir_.getFloatTy()));
    return ir_.CreateFPTrunc(colour, colour_type);
}

Value* PixelCodec::stored_from(Value* colour) const {
    llvm::SmallVector<int> picks;
    for (const char component : order_.stored) picks.push_back(components.find(component));
    Value* channels = picks.size() == 1 ? ir_.CreateExtractElement(colour, picks[0])
                                        : ir_.CreateShuffleVector(colour, picks);
    channels = ir_.CreateBitCast(at_least_single(ir_, channels), channel_type());
    switch (encoding_.kind) {
        case Encoding::normalised: return ir_.CreateTrunc(quantise(channels), stored_type());
        case Encoding::real: return ir_.CreateFPTrunc(channels, stored_type());
        default: return ir_.CreateTrunc(saturate(channels), stored_type());
    }
}

/// Only the low bits of the result are meant.
Value* PixelCodec::quantise(Value* channels) const {
    Type* type = channels->getType();
    const auto greatest = static_cast<double>(encoding_.greatest());
    Value* scaled = ir_.CreateFMul(channels, ConstantFP::get(type, greatest));
    if (encoding_.is_signed) {
        scaled = ir_.CreateSelect(ir_.CreateFCmpORD(scaled, scaled), scaled,
                                  llvm::Constant::getNullValue(type));
    }
    scaled = at_most(ir_, at_least(ir_, scaled, encoding_.is_signed ? -greatest - 1 : 0), greatest);
    // Floats of this size are whole, so the sum rounds to even and ends in the integer's bits.
    Value* rounded = ir_.CreateFAdd(scaled, ConstantFP::get(type, 0x1.8p23));
    return ir_.CreateBitCast(rounded, type->getWithNewType(ir_.getInt32Ty()));
}

Value* PixelCodec::saturate(Value* channels) const {
    const auto limited = [&](llvm::Intrinsic::ID keep, Value* value, std::int64_t bound) {
        return ir_.CreateBinaryIntrinsic(keep, value, ConstantInt::get(value->getType(), bound));
    };
    const std::int64_t greatest = encoding_.greatest();
    if (!encoding_.is_signed) return limited(llvm::Intrinsic::umin, channels, greatest);
    return limited(llvm::Intrinsic::smin, limited(llvm::Intrinsic::smax, channels, -greatest - 1),
                   greatest);
}

}  // namespace yoke::compiler::builtins
