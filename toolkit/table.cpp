#include "toolkit/table.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace yoke {
namespace {

size_t character_count(const std::string& text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string format_table(const std::vector<Row>& rows) {
    std::vector<size_t> widths;
    for (const Row& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], character_count(row[i]));
    }
    std::string text;
    for (const Row& row : rows) {
        for (size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - character_count(row[i]), ' ');
            text += i == 0 ? row[i] + padding : " " + padding + row[i];
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

std::string format_number(double value) {
    std::ostringstream text;
    text.precision((value < 100) + (value < 10) + (value < 0.1));
    text << std::fixed << value;
    return text.str();
}

std::string format_percent(double share) {
    return std::to_string(std::lround(100 * share)) + "%";
}

std::string format_megabytes(double bytes) {
    return std::to_string(std::lround(bytes / 1e6));
}

}  // namespace yoke
