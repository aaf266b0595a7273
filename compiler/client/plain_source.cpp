#include "compiler/client/plain_source.hpp"

#include <algorithm>
#include <string>

namespace yoke::compiler {
namespace {

/// They are sought with blanks and comments left out.
constexpr std::string_view doubtful_parts[] = {
    // Members could read different programs, or other words could be hidden.
    "#if", "#include", "##", "%:", "??", "\\", "\"", "typedef", "typeof", "__auto_type",
    // Groups could wait for each other, or lines be printed.
    "volatile", "atom", "mem_fence", "printf",
    // It could depend on the hardware.
    "asm", "sub_group", "__builtin",
    // An address could outlive its launch.
    "long", "intptr_t", "ptrdiff_t", "size_t)", "*)", "**", "*global", "*__global", "struct",
    "union"};

/// Comment marks within a string would mislead it, but the quote before them stays.
std::string without_blanks_and_comments(std::string_view text) {
    std::string code;
    while (!text.empty()) {
        std::size_t passed = 1;
        if (text.starts_with("//")) {
            passed = std::min(text.find_first_of("\r\n\\"), text.size());
        } else if (text.starts_with("/*")) {
            passed = std::min(text.find("*/", 2), text.size() - 2) + 2;
        } else if (static_cast<unsigned char>(text[0]) > ' ') {
            code += text[0];
        }
        text.remove_prefix(passed);
    }
    return code;
}

bool may_use_local_memory(std::string_view code) {
    for (std::size_t at = 0; (at = code.find("local", at)) != code.npos; ++at) {
        if (!code.substr(0, at).ends_with("get_")) return true;
    }
    return false;
}

}  // namespace

std::optional<KernelSummary> summary_of_plain(std::string_view source, std::string options) {
    std::erase(options, ' ');
    const std::string code = without_blanks_and_comments(source) + ' ' + options;
    const auto is_present = [&](std::string_view part) { return code.find(part) != code.npos; };
    if (std::ranges::any_of(doubtful_parts, is_present)) return std::nullopt;
    return KernelSummary{.needs_lockstep = may_use_local_memory(code)};
}

}  // namespace yoke::compiler
