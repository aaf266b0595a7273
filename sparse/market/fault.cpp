#include "sparse/market/fault.hpp"

#include <system_error>

namespace yoke::sparse::market {

std::runtime_error located(std::string_view file, std::int64_t line, std::string_view cause) {
    std::string message{file};
    if (line != 0) message += ":" + std::to_string(line);
    return std::runtime_error(message.append(": ").append(cause));
}

Fault system_fault(std::string_view action, int error_number) {
    return Fault{std::string(action) + ": " + std::generic_category().message(error_number)};
}

std::string printable(std::string_view text, std::size_t most_bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string result;
    for (const char letter : text.substr(0, most_bytes)) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte >= ' ' && byte <= '~')
            result += letter;
        else if (letter == '\t')
            result += ' ';
        else
            result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
    return result + (text.size() > most_bytes ? "..." : "");
}

std::string excerpt(std::string_view text, std::size_t most_bytes) {
    return "'" + printable(text, most_bytes) + "'";
}

std::string position(std::int64_t row, std::int64_t column) {
    return "(" + std::to_string(row + 1) + ", " + std::to_string(column + 1) + ")";
}

}  // namespace yoke::sparse::market
