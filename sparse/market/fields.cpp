#include "sparse/market/fields.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "sparse/market/fault.hpp"

namespace yoke::sparse::market {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view word, const std::string& cause) {
    throw Fault("the " + std::string(name) + " " + excerpt(word) + " " + cause);
}

/// Respells Fortran's numbers as C's.
std::string standard_spelling(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    std::string text{word};
    const std::size_t mark = text.find_first_not_of("0123456789.", 1);
    if (mark == text.npos) return text;
    const char letter = text[mark];
    if (letter == 'D' || letter == 'd' || letter == 'Q' || letter == 'q') text[mark] = 'e';
    // An exponent of three digits pushes its letter out: 0.1-100.
    if ((letter == '+' || letter == '-') && text.size() - mark == 4 && text.find('.') < mark)
        text.insert(mark, "e");
    return text;
}

}  // namespace

Fields::Fields(std::string_view line) {
    const char* first = nullptr;
    const char* at = line.data();
    const char* const end = at + line.size();
    while ((at = std::find_if_not(at, end, is_blank)) != end && *at != '%') {
        const char* const start = at;
        at = std::find_if(at, end, is_blank);
        if (count == 0) first = start;
        if (count < words.size()) words[count] = {start, at};
        text = {first, at};
        ++count;
    }
}

void Fields::require(std::size_t wanted, std::string_view names) const {
    if (count == wanted) return;
    const bool has_separator = text.find_first_of(",;") != text.npos;
    throw Fault("expected " + std::to_string(wanted) + (wanted == 1 ? " field (" : " fields (") +
                std::string(names) + ") but found " + std::to_string(count) + " in " +
                excerpt(text) + (has_separator ? "; separate fields with spaces" : ""));
}

std::string lower_case(std::string_view text) {
    std::string result{text};
    for (char& letter : result)
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    return result;
}

double parse_real(std::string_view word, std::string_view name) {
    const std::string text = standard_spelling(word);
    const char* const end = text.data() + text.size();
    double value = 0;
    const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
    if (error == std::errc::invalid_argument || stop != end)
        refuse(name, word,
               text.find(',') != text.npos
                   ? "has a comma; write a decimal point, and no separator of thousands"
                   : "is not a number");
    if (std::isinf(value) && text.find_first_of("iI") == text.npos)
        refuse(name, word, "is too large for double precision");
    return value;
}

std::int64_t parse_whole(std::string_view word, std::string_view name, std::int64_t least,
                         std::int64_t most) {
    const double value = parse_real(word, name);
    if (value != std::trunc(value)) refuse(name, word, "is not a whole number");
    if (value < static_cast<double>(least) || value > static_cast<double>(most))
        refuse(name, word,
               "is outside " + std::to_string(least) + " to " + std::to_string(most) +
                   (value == 0 && least == 1 ? "; indices start at 1" : ""));
    return static_cast<std::int64_t>(value);
}

}  // namespace yoke::sparse::market
