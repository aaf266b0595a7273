#include "toolkit/table.hpp"

#include <algorithm>
#include <cmath>
#include <cwchar>
#include <sstream>

#include "toolkit/utf8_locale.hpp"

namespace yoke {
namespace {

size_t terminal_width(const std::string& text) {
    const Utf8Locale locale;
    std::wstring wide(text.size(), 0);
    if (std::mbstowcs(wide.data(), text.c_str(), wide.size()) > text.size()) return text.size();
    const int width = wcswidth(wide.c_str(), wide.size());
    return width < 0 ? text.size() : width;
}

}  // namespace

std::string format_table(const std::vector<Row>& rows) {
    std::vector<size_t> widths;
    for (const Row& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], terminal_width(row[i]));
    }
    std::string text;
    for (const Row& row : rows) {
        for (size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - terminal_width(row[i]), ' ');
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
