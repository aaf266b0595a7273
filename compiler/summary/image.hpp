#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

/// Images and samplers, as the runtime describes them to footprints and to native code.
namespace yoke::compiler {

/// The values of `cl_image_format`, such as CL_RGBA and CL_FLOAT.
struct PixelFormat {
    std::uint32_t channel_order = 0;
    std::uint32_t channel_type = 0;

    auto operator<=>(const PixelFormat&) const = default;
};

/// Pixel (x, y, z) lies at `x * pixel_bytes + y * row_pitch_bytes + z * slice_pitch_bytes`. Axes
/// are in the order of a kernel's coordinates, so the layers of a 1D array are rows and those of a
/// 2D array are slices. Unused axes have a size of 1.
struct ImageLayout {
    std::array<std::uint64_t, 3> size{1, 1, 1};
    std::uint64_t pixel_bytes = 0;
    std::uint64_t row_pitch_bytes = 0;
    std::uint64_t slice_pitch_bytes = 0;
};

/// What native code is given the address of for an image argument.
struct ImageArgument {
    std::byte* pixels = nullptr;
    ImageLayout layout;
};

/// A sampler, as the bits that OpenCL C's CLK_ constants have in Clang's header. A sampler
/// argument's value is these four bytes.
using SamplerBits = std::uint32_t;

namespace sampler {
inline constexpr SamplerBits normalised = 0x1;
inline constexpr SamplerBits address_mask = 0xe;
inline constexpr SamplerBits address_none = 0x0;
inline constexpr SamplerBits address_clamp_to_edge = 0x2;
inline constexpr SamplerBits address_clamp = 0x4;
inline constexpr SamplerBits address_repeat = 0x6;
inline constexpr SamplerBits address_mirrored_repeat = 0x8;
inline constexpr SamplerBits filter_nearest = 0x10;
inline constexpr SamplerBits filter_linear = 0x20;
}  // namespace sampler

}  // namespace yoke::compiler
