#include "cli/quantities.hpp"

#include <array>

#include "toolkit/table.hpp"

namespace yoke::cli {

std::string format_duration(double seconds) {
    if (seconds == 0) return "0";
    if (seconds >= 1) return format_number(seconds) + " s";
    if (seconds >= 1e-3) return format_number(seconds * 1e3) + " ms";
    return format_number(seconds * 1e6) + " µs";
}

std::string format_bytes(double bytes) {
    if (bytes < 1000) return std::to_string(static_cast<int>(bytes)) + " B";
    constexpr std::array units{" kB", " MB", " GB", " TB"};
    std::size_t unit = 0;
    for (bytes /= 1000; bytes >= 1000 && unit + 1 < units.size(); bytes /= 1000) ++unit;
    return format_number(bytes) + units[unit];
}

}  // namespace yoke::cli
