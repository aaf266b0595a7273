#include "compiler/frontend/build_options.hpp"

#include <algorithm>
#include <cctype>
#include <deque>
#include <span>

namespace yoke::compiler {
namespace {

using Words = std::deque<std::string>;

constexpr int language_versions[] = {100, 110, 120, 200, 300};

constexpr std::string_view code_flags[] = {
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-unsafe-math-optimizations",
};

/// Permissions that need not be used, and requests for what Yoke always or never provides.
constexpr std::string_view ignored_flags[] = {
    "-cl-kernel-arg-info",
    "-cl-no-signed-zeroes",
    "-cl-no-subgroup-ifp",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-g",
    "-O",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-O4",
    "-O5",
};

constexpr std::string_view vendor_prefixes[] = {
    "-cl-nv-", "-nv-",   "-cl-intel-", "-cl-amd-",    "-cl-arm-",
    "-qcom-",  "-fbin-", "-fno-bin-",  "-save-temps", "-W",
};

constexpr std::string_view vendor_flags_with_operand[] = {"-cl-nv-arch", "-cl-nv-maxrregcount",
                                                          "-cl-nv-opt-level"};

bool is_among(std::string_view word, std::span<const std::string_view> list) {
    return std::ranges::find(list, word) != list.end();
}

bool is_space(char letter) {
    return std::isspace(static_cast<unsigned char>(letter)) != 0;
}

/// The length of the character literal that `text` starts with, or 0.
std::size_t character_literal_length(std::string_view text) {
    const std::size_t length = text.starts_with("'\\") ? 4 : 3;
    return text.size() >= length && text[0] == '\'' && text[length - 1] == '\'' ? length : 0;
}

/// Removes one word from `text`, undoing quotes as a shell would. Unlike a shell, it keeps the
/// quotes of `-DC='x'`, a lone apostrophe, and a backslash that escapes nothing special.
std::string take_word(std::string_view& text) {
    std::string word;
    char quote = 0;
    while (!text.empty() && (quote != 0 || !is_space(text[0]))) {
        const char letter = text[0];
        const bool in_value = quote == 0 && word.find('=') != std::string::npos;
        std::size_t length = 1;
        if (in_value && character_literal_length(text) > 0) {
            length = character_literal_length(text);
            word += text.substr(0, length);
        } else if (letter == '\\' && text.substr(1, 1).find_first_of("\"'\\ ") == 0) {
            length = 2;
            word += text[1];
        } else if (quote != 0 && letter == quote) {
            quote = 0;
        } else if (quote == 0 &&
                   (letter == '"' || (letter == '\'' && text.find('\'', 1) != text.npos))) {
            quote = letter;
        } else {
            word += is_space(letter) ? ' ' : letter;
        }
        text.remove_prefix(length);
    }
    if (quote != 0) throw InvalidOptions("a quote in the build options is not closed");
    return word;
}

Words split_words(std::string_view text) {
    Words words;
    while (!text.empty()) {
        if (is_space(text[0])) {
            text.remove_prefix(1);
        } else if (std::string word = take_word(text); !word.empty()) {
            words.push_back(std::move(word));
        }
    }
    return words;
}

std::string take_front(Words& words) {
    std::string word = std::move(words.front());
    words.pop_front();
    return word;
}

/// The operand of an option such as `-I`, attached or in the next word.
std::string take_operand(const std::string& option, Words& rest) {
    if (option.size() > 2) return option.substr(2);
    if (rest.empty()) throw InvalidOptions("the build option '" + option + "' needs an operand");
    return take_front(rest);
}

std::ptrdiff_t brackets_opened(std::string_view text) {
    const auto count = [&](char letter) { return std::ranges::count(text, letter); };
    return count('{') + count('(') - count('}') - count(')');
}

/// Rejoins a definition such as `T={1, -2}`, which spaces cut into several words.
std::string complete_brackets(std::string definition, Words& rest) {
    std::ptrdiff_t open = brackets_opened(definition);
    auto end = rest.begin();
    for (; open > 0 && end != rest.end() && !end->starts_with("-D"); ++end) {
        open += brackets_opened(*end);
    }
    if (open > 0) return definition;
    for (auto word = rest.begin(); word != end; ++word) definition += ' ' + *word;
    rest.erase(rest.begin(), end);
    return definition;
}

void require_macro_name(const std::string& text) {
    if (std::isalpha(static_cast<unsigned char>(text[0])) == 0 && text[0] != '_') {
        throw InvalidOptions("'" + text + "' in the build options does not name a macro");
    }
}

std::string define_directive(std::string definition) {
    require_macro_name(definition);
    const std::size_t equals = definition.find('=');
    if (equals == std::string::npos) {
        definition += " 1";
    } else {
        definition[equals] = ' ';
    }
    // The empty line keeps a final backslash from swallowing the next directive.
    return "#define " + definition + "\n\n";
}

int parse_language(const std::string& option) {
    for (const int version : language_versions) {
        std::string spelling = language_option(version);
        if (option == spelling || option == spelling.replace(spelling.find("CL"), 2, "cl")) {
            return version;
        }
    }
    throw InvalidOptions("'" + option + "' is not one of CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0");
}

void drop_foreign_option(const std::string& option, Words& rest) {
    const auto is_prefix = [&](std::string_view prefix) { return option.starts_with(prefix); };
    if (is_among(option, vendor_flags_with_operand)) {
        if (!rest.empty() && !rest.front().starts_with('-')) rest.pop_front();
    } else if (!is_among(option, ignored_flags) &&
               std::ranges::none_of(vendor_prefixes, is_prefix)) {
        throw InvalidOptions("unknown build option '" + option + "'");
    }
}

BuildOptions parse_words(Words words) {
    BuildOptions options;
    while (!words.empty()) {
        const std::string option = take_front(words);
        if (option.starts_with("-D")) {
            options.macro_directives +=
                define_directive(complete_brackets(take_operand(option, words), words));
        } else if (option.starts_with("-U")) {
            const std::string name = take_operand(option, words);
            require_macro_name(name);
            options.macro_directives += "#undef " + name + "\n\n";
        } else if (option.starts_with("-I")) {
            options.include_folders.push_back(take_operand(option, words));
        } else if (option.starts_with("-cl-std=")) {
            options.language_version = parse_language(option);
        } else if (option == "-w") {
            options.hide_warnings = true;
        } else if (option == "-Werror") {
            options.warnings_are_errors = true;
        } else if (is_among(option, code_flags)) {
            options.code_flags.push_back(option);
        } else {
            drop_foreign_option(option, words);
        }
    }
    return options;
}

}  // namespace

bool BuildOptions::has_flag(std::string_view code_flag) const {
    return std::ranges::count(code_flags, code_flag) > 0;
}

BuildOptions parse_build_options(std::string_view text) {
    return parse_words(split_words(text));
}

LinkOptions parse_link_options(std::string_view text) {
    Words words = split_words(text);
    const bool creates_library = std::erase(words, "-create-library") > 0;
    const bool enables_link_options = std::erase(words, "-enable-link-options") > 0;
    if (enables_link_options && !creates_library) {
        throw InvalidOptions("'-enable-link-options' needs '-create-library'");
    }
    return {parse_words(std::move(words)), creates_library, enables_link_options};
}

std::string language_option(int language_version) {
    return "-cl-std=CL" + std::to_string(language_version / 100) + '.' +
           std::to_string(language_version / 10 % 10);
}

std::string member_options(const BuildOptions& options) {
    // The build log already holds the warnings, and some drivers print theirs to standard error.
    std::string text = language_option(options.language_version) + " -w";
    for (const std::string& flag : options.code_flags) text += ' ' + flag;
    return text;
}

}  // namespace yoke::compiler
