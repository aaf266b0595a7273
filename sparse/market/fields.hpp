// The fields of a line, in every spelling. Nothing here depends on the locale.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace yoke::sparse::market {

constexpr bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\f' || letter == '\v';
}

/// The words of a line, up to any comment.
struct Fields {
    explicit Fields(std::string_view line);

    /// Throws `Fault` unless there are `wanted` fields. `names` says what they are.
    void require(std::size_t wanted, std::string_view names) const;

    std::array<std::string_view, 5> words;  ///< The first ones.
    std::size_t count = 0;
    std::string_view text;  ///< From the first to the last.
};

std::string lower_case(std::string_view text);

/// The nearest double. Throws `Fault`, which calls the field `name`.
double parse_real(std::string_view word, std::string_view name);

/// A whole number in [least, most], which may be spelled as a real one. Throws as `parse_real`.
std::int64_t parse_whole(std::string_view word, std::string_view name, std::int64_t least,
                         std::int64_t most);

}  // namespace yoke::sparse::market
