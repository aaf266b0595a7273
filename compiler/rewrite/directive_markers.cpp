#include "compiler/rewrite/directive_markers.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "compiler/rewrite/parameters.hpp"

namespace yoke::compiler {
namespace {

constexpr std::size_t max_directive_bytes = 16384;
constexpr std::string_view blanks = " \t";
constexpr std::string_view punctuation = " \t+-*/%<>=!&|^~?:.,()[]";
constexpr std::string_view comparisons[] = {"==", "!=", "<=", ">="};
constexpr std::string_view forbidden_operators[] = {"++", "--", "<<=", ">>=", "/*", "//", "<%"};

/// Each built-in that stores, waits or prints has one of these in its name.
constexpr std::string_view effectful_builtins[] = {
    "atom",   "barrier", "fence",  "fract",  "frexp",      "lgamma_r", "modf",       "printf",
    "remquo", "sincos",  "vstore", "write_", "work_group", "wait_",    "sub_group_", "__",
};

void check(bool holds, const std::string& complaint) {
    if (!holds) throw std::invalid_argument(complaint);
}

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string_view trimmed(std::string_view text, std::string_view endings = blanks) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(endings) + 1);
}

/// The items of a list, cut at the commas that lie outside all brackets.
std::vector<std::string> items_of(std::string_view list) {
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char letter : list) {
        depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
        if (depth < 0) break;
        if (letter == ',' && depth == 0) {
            items.emplace_back();
        } else {
            items.back() += letter;
        }
    }
    check(depth == 0, "its brackets do not match");
    for (std::string& item : items) item = std::string(trimmed(item));
    return items;
}

void check_operators(std::string expression) {
    for (const char letter : expression) {
        check(static_cast<unsigned char>(letter) < 0x80, "it has a character that is not ASCII");
        check(is_word_letter(letter) || punctuation.find(letter) != punctuation.npos,
              std::string("'") + letter + "' is not allowed in it");
    }
    for (const std::string_view text : forbidden_operators) {
        check(expression.find(text) == expression.npos,
              "'" + std::string(text) + "' is not allowed in it");
    }
    for (const std::string_view text : comparisons) {
        for (std::size_t at = 0; (at = expression.find(text, at)) != expression.npos;) {
            expression.replace(at, text.size(), "  ");
        }
    }
    check(expression.find('=') == expression.npos, "an assignment is not allowed in it");
}

void check_call(const std::string& name, const Outline& outline) {
    const auto is_own = [&](const Function& function) {
        return function.name == name && !function.has_builtin_name;
    };
    check(std::ranges::none_of(outline.functions, is_own),
          "it calls '" + name + "', which is not a built-in");
    const auto is_part = [&](std::string_view word) { return name.find(word) != name.npos; };
    check(std::ranges::none_of(effectful_builtins, is_part),
          "it calls '" + name + "', which may have an effect");
}

void check_calls(const std::string& expression, const Outline& outline) {
    for (auto start = expression.begin(); start != expression.end();) {
        const auto end = std::find_if_not(start, expression.end(), is_word_letter);
        const std::size_t next = expression.find_first_not_of(" \t)", end - expression.begin());
        if (next != expression.npos && expression[next] == '(') check_call({start, end}, outline);
        start = std::find_if(end, expression.end(), is_word_letter);
    }
}

}  // namespace

std::string marker_for(std::string_view directive, const KernelSignature& kernel,
                       const Outline& outline) {
    check(directive.size() <= max_directive_bytes,
          "it is longer than the limit of " + std::to_string(max_directive_bytes) + " bytes");
    directive = trimmed(directive, " \t;");
    const std::size_t opening = directive.find('(');
    const std::string kind(trimmed(directive.substr(0, opening)));
    const std::string expected =
        "expected reads(POINTER, FIRST, END) or writes(POINTER, FIRST, END)";
    check((kind == "reads" || kind == "writes") && opening != directive.npos &&
              directive.ends_with(')'),
          expected);
    const std::vector<std::string> items =
        items_of(directive.substr(opening + 1, directive.size() - opening - 2));
    check(items.size() == 3 && std::ranges::none_of(items, &std::string::empty), expected);
    for (const std::string& item : items) {
        check_operators(item);
        check_calls(item, outline);
    }

    const auto pointer = std::ranges::find(kernel.arguments, items[0], &ArgumentInfo::name);
    check(pointer != kernel.arguments.end() && is_buffer(*pointer),
          "'" + items[0] + "' is not one of its global or constant pointers");
    const std::string size = pointer->type_name == "void*" ? "1" : "sizeof(*" + items[0] + ')';
    const std::string first = '(' + items[1] + ')';
    const std::string end = '(' + items[2] + ')';
    // The `|` refuses floats and pointers, which a cast would let pass.
    return "(void)sizeof(" + first + " | " + end + "); __yoke_" + kind + '(' +
           std::to_string(pointer - kernel.arguments.begin()) + ", " + size + ", (long)" + first +
           ", (long)" + end + ");";
}

}  // namespace yoke::compiler
