#pragma once

#include <CL/cl.h>

#include <array>
#include <span>

#include "compiler/summary/image.hpp"
#include "runtime/support/small_vector.hpp"

namespace yoke::runtime {

using compiler::PixelFormat;

/// What clEnqueueFillImage takes: four floats, or four integers for an unnormalised format.
using Colour = std::array<cl_uint, 4>;

/// Whether OpenCL defines that pair of order and type.
bool is_valid(PixelFormat format);

/// Of a valid format.
std::uint64_t pixel_bytes(PixelFormat format);

/// The formats that Yoke can offer. The CPU engine has them all.
std::span<const PixelFormat> known_formats();
bool is_known(PixelFormat format);

/// The pixel that a kernel writes for that colour, in a known format.
SmallVector<std::byte, 16> encode_pixel(PixelFormat format, const Colour& colour);

/// A colour that gives the same pixel however a driver's fill rounds, and whether or not it
/// saturates, so that all members agree.
Colour unambiguous(PixelFormat format, Colour colour);

}  // namespace yoke::runtime
