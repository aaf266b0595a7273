#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/summary/kernel_summary.hpp"

/// Compares runs' versions of one buffer. All are of one size, and start at an element.
namespace yoke::runtime {

using Bytes = std::span<const std::byte>;

/// How far apart two floating-point values may be. Other types must be equal.
enum class Tolerance : std::uint8_t {
    last_bits,  ///< A few units in the last place, as from a fused multiply-add or a built-in.
    rounding,   ///< Half the digits of the buffer's largest value, as after a sum that cancels.
};

/// The offset of the first element of `result` that is close to that of none of the `references`.
std::optional<std::size_t> first_difference(Bytes result, std::span<const Bytes> references,
                                            compiler::StoredType type, Tolerance tolerance);

/// The element at an offset, or for an unknown type the byte.
std::string describe_element(Bytes bytes, std::size_t offset, compiler::StoredType type);

}  // namespace yoke::runtime
