#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace yoke::runtime {

/// Nothing unless the whole text is a number from `least` to `most`.
std::optional<unsigned> read_count(std::string_view text, unsigned least, unsigned most);

/// Bytes, or a number and K, M, G or T in any case, which are powers of 1024. Nothing unless it is
/// from `least_bytes` to 1024T.
std::optional<std::uint64_t> read_size(std::string_view text, double least_bytes);

}  // namespace yoke::runtime
