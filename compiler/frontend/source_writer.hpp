#pragma once

#include <string>
#include <string_view>

namespace yoke::compiler {

struct SourcePosition {
    std::string_view file;
    unsigned line = 1;
    unsigned column = 1;
};

/// Lays out tokens so that a compiler finds them on the user's own lines, and in the user's own
/// columns where no macro has pushed them on.
class SourceWriter {
public:
    void move_to(const SourcePosition& position);

    /// Appends a token, with a space before it if it could otherwise fuse with the last one.
    /// `touches_last` says that the user wrote the two side by side, so they cannot.
    void write_token(std::string_view text, bool touches_last);

    /// Puts `#text` on a line of its own.
    void write_directive(std::string_view text);

    std::size_t size_bytes() const { return text_.size(); }
    std::string finish();

private:
    void end_line();
    void catch_up();
    bool line_is_empty() const { return line_start_ == text_.size(); }

    std::string text_;
    std::size_t line_start_ = 0;
    std::string file_;  ///< Where a reader of `text_` believes it is, with `line_`.
    unsigned line_ = 0;
    SourcePosition wanted_;
};

}  // namespace yoke::compiler
