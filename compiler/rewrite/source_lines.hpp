#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/rewrite/outline.hpp"
#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {

/// A line of a resolved source that starts with `#`.
struct HashLine {
    TokenSpan span;  ///< Without the line's end.
    std::string_view text;
    std::string_view file;  ///< As the contents of a string literal.
};

/// The pragmas and other `#` lines of a resolved source, which must outlive this object.
class SourceLines {
public:
    explicit SourceLines(std::string_view source);

    const std::vector<HashLine>& all() const { return lines_; }

    std::vector<HashLine> inside(const TokenSpan& code) const;

    /// The offset of the first token after a body's opening brace, leaving out `#` lines.
    std::size_t first_statement(const TokenSpan& body) const;

    /// Puts `code` before the first statement of a body, but after the pragmas that must come
    /// first there. It may hold `#line` directives, and later lines keep their numbers.
    void insert_first(const TokenSpan& body, const std::string& code, SourceEdits& edits) const;

private:
    std::vector<HashLine>::const_iterator first_after(std::size_t offset) const;
    TokenSpan opening_brace(const TokenSpan& body) const;

    std::string_view source_;
    std::vector<HashLine> lines_;
};

/// A whole line, with its end, that gives the next one this place.
std::string line_marker(unsigned line, std::string_view file);

}  // namespace yoke::compiler
