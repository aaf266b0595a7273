#pragma once

#include <cstdint>

namespace yoke::compiler {

enum class PrintfKind : std::uint8_t { integer, real, pointer };

inline constexpr const char* kernel_printf_name = "yoke_printf";

/// OpenCL's `printf`. Each argument arrives as 64-bit words: its PrintfKind, its number of lanes,
/// and a word for each lane, which holds a real as a double's bits and an integer sign-extended.
///
/// Writes the whole text to standard output at once, in the "C" locale, and returns 0. If the
/// format is malformed or does not fit the arguments, it writes nothing and returns -1.
int kernel_printf(const char* format, std::uint64_t argument_count, ...) noexcept;

}  // namespace yoke::compiler
