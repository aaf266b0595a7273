#include "runtime/members/pixel_format.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>
#include <vector>

namespace yoke::runtime {
namespace {

enum class Encoding { unorm, snorm, unsigned_integer, signed_integer, floating, packed };

struct ChannelType {
    cl_channel_type name;
    Encoding encoding;
    unsigned bytes;  ///< Of one channel, or of a whole packed pixel.
};

constexpr ChannelType channel_types[] = {
    {CL_UNORM_INT8, Encoding::unorm, 1},
    {CL_UNORM_INT16, Encoding::unorm, 2},
    {CL_SNORM_INT8, Encoding::snorm, 1},
    {CL_SNORM_INT16, Encoding::snorm, 2},
    {CL_UNSIGNED_INT8, Encoding::unsigned_integer, 1},
    {CL_UNSIGNED_INT16, Encoding::unsigned_integer, 2},
    {CL_UNSIGNED_INT32, Encoding::unsigned_integer, 4},
    {CL_SIGNED_INT8, Encoding::signed_integer, 1},
    {CL_SIGNED_INT16, Encoding::signed_integer, 2},
    {CL_SIGNED_INT32, Encoding::signed_integer, 4},
    {CL_HALF_FLOAT, Encoding::floating, 2},
    {CL_FLOAT, Encoding::floating, 4},
    {CL_UNORM_SHORT_565, Encoding::packed, 2},
    {CL_UNORM_SHORT_555, Encoding::packed, 2},
    {CL_UNORM_INT_101010, Encoding::packed, 4},
    {CL_UNORM_INT_101010_2, Encoding::packed, 4},
};

bool is_plain(const ChannelType& type) {
    return type.encoding != Encoding::packed;
}
bool is_any_but_three_packed(const ChannelType& type) {
    return is_plain(type) || type.name == CL_UNORM_INT_101010_2;
}
bool is_three_packed(const ChannelType& type) {
    return !is_any_but_three_packed(type);
}
bool is_one_byte(const ChannelType& type) {
    return type.bytes == 1;
}
bool is_real(const ChannelType& type) {
    return type.encoding == Encoding::unorm || type.encoding == Encoding::snorm ||
           type.encoding == Encoding::floating;
}
bool is_depth(const ChannelType& type) {
    return type.name == CL_UNORM_INT16 || type.name == CL_FLOAT;
}
bool is_srgb(const ChannelType& type) {
    return type.name == CL_UNORM_INT8;
}

struct ChannelOrder {
    cl_channel_order name;
    std::string_view channels;  ///< As they lie in memory.
    bool (*allows)(const ChannelType&);
    bool is_known = false;
};

constexpr ChannelOrder channel_orders[] = {
    {CL_R, "r", is_plain, true},
    {CL_A, "a", is_plain, true},
    {CL_RG, "rg", is_plain, true},
    {CL_RA, "ra", is_plain, true},
    {CL_RGBA, "rgba", is_any_but_three_packed, true},
    {CL_BGRA, "bgra", is_one_byte, true},
    {CL_ARGB, "argb", is_one_byte, true},
    {CL_INTENSITY, "r", is_real, true},
    {CL_LUMINANCE, "r", is_real, true},
    {CL_ABGR, "abgr", is_one_byte},
    {CL_Rx, "rx", is_plain},
    {CL_RGx, "rgx", is_plain},
    {CL_RGB, "rgb", is_three_packed},
    {CL_RGBx, "rgbx", is_three_packed},
    {CL_DEPTH, "r", is_depth},
    {CL_sRGB, "rgb", is_srgb},
    {CL_sRGBx, "rgbx", is_srgb},
    {CL_sRGBA, "rgba", is_srgb},
    {CL_sBGRA, "bgra", is_srgb},
};

const ChannelOrder* order_of(PixelFormat format) {
    return std::ranges::find(channel_orders, format.channel_order, &ChannelOrder::name);
}

const ChannelType* type_of(PixelFormat format) {
    return std::ranges::find(channel_types, format.channel_type, &ChannelType::name);
}

std::int64_t largest_of(const ChannelType& type) {
    const bool is_signed =
        type.encoding == Encoding::snorm || type.encoding == Encoding::signed_integer;
    return (std::int64_t{1} << (8 * type.bytes - (is_signed ? 1 : 0))) - 1;
}

/// The channel is the low bytes of the result.
std::int64_t encode_channel(const ChannelType& type, cl_uint word) {
    const std::int64_t most = largest_of(type);
    const auto real = std::bit_cast<float>(word);
    const auto scaled = [real, most](std::int64_t least) -> std::int64_t {
        if (std::isnan(real)) return 0;
        const auto top = static_cast<float>(most);
        const double value = std::clamp(real * top, static_cast<float>(least), top);
        // The remainder rounds to even whatever mode the application has set.
        return static_cast<std::int64_t>(value - std::remainder(value, 1.0));
    };
    switch (type.encoding) {
        case Encoding::unorm: return scaled(0);
        case Encoding::snorm: return scaled(-most - 1);
        case Encoding::unsigned_integer: return std::min<std::int64_t>(word, most);
        case Encoding::signed_integer:
            return std::clamp<std::int64_t>(static_cast<cl_int>(word), -most - 1, most);
        default: return type.bytes == 2 ? cl_half_from_float(real, CL_HALF_RTE) : word;
    }
}

/// A normalised value comes out a quarter of a step long, so that truncating it does no harm.
cl_uint decode_channel(const ChannelType& type, std::int64_t channel) {
    if (type.encoding == Encoding::unorm || type.encoding == Encoding::snorm) {
        const auto steps = static_cast<float>(channel);
        return std::bit_cast<cl_uint>((steps + std::copysign(0.25F, steps)) /
                                      static_cast<float>(largest_of(type)));
    }
    return type.name == CL_HALF_FLOAT
               ? std::bit_cast<cl_uint>(cl_half_to_float(static_cast<cl_half>(channel)))
               : static_cast<cl_uint>(channel);
}

}  // namespace

bool is_valid(PixelFormat format) {
    const ChannelOrder* order = order_of(format);
    const ChannelType* type = type_of(format);
    return order != std::end(channel_orders) && type != std::end(channel_types) &&
           order->allows(*type);
}

std::uint64_t pixel_bytes(PixelFormat format) {
    const ChannelType& type = *type_of(format);
    return is_plain(type) ? type.bytes * order_of(format)->channels.size() : type.bytes;
}

bool is_known(PixelFormat format) {
    return is_valid(format) && order_of(format)->is_known && is_plain(*type_of(format));
}

std::span<const PixelFormat> known_formats() {
    static const auto* const formats = [] {
        auto* list = new std::vector<PixelFormat>;
        for (const ChannelOrder& order : channel_orders) {
            for (const ChannelType& type : channel_types) {
                const PixelFormat format{order.name, type.name};
                if (is_known(format)) list->push_back(format);
            }
        }
        return list;
    }();
    return *formats;
}

SmallVector<std::byte, 16> encode_pixel(PixelFormat format, const Colour& colour) {
    const ChannelType& type = *type_of(format);
    SmallVector<std::byte, 16> pixel;
    for (const char channel : order_of(format)->channels) {
        const std::int64_t value =
            encode_channel(type, colour[std::string_view("rgba").find(channel)]);
        const auto bytes = std::as_bytes(std::span(&value, 1)).first(type.bytes);
        pixel.insert(pixel.end(), bytes.begin(), bytes.end());
    }
    return pixel;
}

Colour unambiguous(PixelFormat format, Colour colour) {
    const ChannelType& type = *type_of(format);
    for (cl_uint& word : colour) word = decode_channel(type, encode_channel(type, word));
    return colour;
}

}  // namespace yoke::runtime
