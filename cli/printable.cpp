#include "cli/printable.hpp"

#include <fmt/core.h>

#include <cwchar>

#include "toolkit/utf8_locale.hpp"

namespace yoke::cli {
namespace {

bool is_obeyed(wchar_t code) {
    const auto within = [&](wchar_t first, wchar_t last) { return code >= first && code <= last; };
    return code < 0x20 || within(0x7f, 0x9f) || within(0x200e, 0x200f) || within(0x2028, 0x202e) ||
           within(0x2066, 0x2069) || code > 0x10ffff;
}

std::string spell_out(std::string_view text, std::string_view kept) {
    const Utf8Locale locale;
    std::string shown;
    while (!text.empty()) {
        wchar_t code = 0;
        std::mbstate_t state{};
        std::size_t size = std::mbrtowc(&code, text.data(), text.size(), &state);
        if (size <= text.size() && (!is_obeyed(code) || kept.find(text[0]) != kept.npos)) {
            shown += text.substr(0, size);
        } else {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
            size = 1;
        }
        text.remove_prefix(size);
    }
    return shown;
}

}  // namespace

std::string printable(std::string_view text) {
    return spell_out(text, "");
}

std::string printable_lines(std::string_view text) {
    return spell_out(text, "\t\n");
}

std::string shortened(std::string_view text, std::size_t limit) {
    std::string shown = printable(text);
    std::size_t count = 0;
    std::size_t last_start = 0;
    for (std::size_t at = 0; at < shown.size(); ++at) {
        if ((shown[at] & 0xc0) == 0x80) continue;
        if (++count > limit) return shown.substr(0, last_start) + "…";
        last_start = at;
    }
    return shown;
}

}  // namespace yoke::cli
