#include "compiler/rewrite/source_lines.hpp"

#include <algorithm>
#include <charconv>

namespace yoke::compiler {
namespace {

constexpr std::string_view line_directive = "#line ";

/// Inside a function these are allowed only at the start of a block.
constexpr std::string_view opening_pragmas[] = {"#pragma OPENCL", "#pragma STDC",
                                                "#pragma clang fp", "#pragma float_control"};

}  // namespace

SourceLines::SourceLines(std::string_view source) : source_(source) {
    std::string_view file = "<source>";
    unsigned line = 1;
    for (std::size_t start = 0, end = 0; start < source.size(); start = end + 1, ++line) {
        end = std::min(source.find('\n', start), source.size());
        const std::string_view text = source.substr(start, end - start);
        if (!text.starts_with('#')) continue;
        if (text.starts_with(line_directive)) {
            std::from_chars(text.data() + line_directive.size(), text.data() + text.size(), line);
            --line;
            const std::size_t quote = text.find('"');
            if (quote != text.npos) file = text.substr(quote + 1, text.size() - quote - 2);
        }
        lines_.push_back({{start, text.size(), line}, text, file});
    }
}

std::vector<HashLine>::const_iterator SourceLines::first_after(std::size_t offset) const {
    return std::ranges::upper_bound(lines_, offset, {},
                                    [](const HashLine& line) { return line.span.offset; });
}

std::vector<HashLine> SourceLines::inside(const TokenSpan& code) const {
    return {first_after(code.offset), first_after(code.offset + code.length - 1)};
}

TokenSpan SourceLines::opening_brace(const TokenSpan& body) const {
    return {body.offset, source_[body.offset] == '{' ? 1U : 2U, body.line};  // `<%` is one too.
}

std::size_t SourceLines::first_statement(const TokenSpan& body) const {
    std::size_t offset = body.offset + opening_brace(body).length;
    for (;; offset = source_.find('\n', offset)) {
        offset = source_.find_first_not_of(" \n", offset);
        if (source_[offset] != '#') return offset;
    }
}

void SourceLines::insert_first(const TokenSpan& body, const std::string& code,
                               SourceEdits& edits) const {
    const auto next = first_after(body.offset);
    HashLine before{
        opening_brace(body), {}, next == lines_.begin() ? "<source>" : std::prev(next)->file};
    for (const HashLine& line : inside({body.offset, first_statement(body) - body.offset})) {
        const auto starts_line = [&](std::string_view words) {
            return line.text.starts_with(words);
        };
        if (std::ranges::any_of(opening_pragmas, starts_line)) before = line;
    }
    edits.insert(before.span.offset + before.span.length,
                 '\n' + code + '\n' + line_marker(before.span.line, before.file));
}

std::string line_marker(unsigned line, std::string_view file) {
    return std::string(line_directive) + std::to_string(line) + " \"" + std::string(file) + "\"\n";
}

}  // namespace yoke::compiler
