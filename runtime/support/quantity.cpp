#include "runtime/support/quantity.hpp"

#include <charconv>
#include <cmath>

#include "runtime/support/text.hpp"

namespace yoke::runtime {

std::optional<unsigned> read_count(std::string_view text, unsigned least, unsigned most) {
    unsigned count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc{} || end != text.end() || count < least || count > most) return {};
    return count;
}

std::optional<std::uint64_t> read_size(std::string_view text, double least_bytes) {
    constexpr std::string_view suffixes = "kmgt";
    double size = 0;
    const auto [end, error] =
        std::from_chars(text.begin(), text.end(), size, std::chars_format::fixed);
    const std::string unit = lower_case({end, text.end()});
    const std::size_t power = unit.size() == 1 ? suffixes.find(unit) : suffixes.npos;
    if (power != suffixes.npos) size = std::ldexp(size, 10 * static_cast<int>(power + 1));
    if (error != std::errc{} || (!unit.empty() && power == suffixes.npos) ||
        !(size >= least_bytes && size <= 0x1p50)) {
        return {};
    }
    return static_cast<std::uint64_t>(size);
}

}  // namespace yoke::runtime
