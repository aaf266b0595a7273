#include "compiler/frontend/source_writer.hpp"

namespace yoke::compiler {
namespace {

/// Longer gaps take less room as a `#line` directive.
constexpr unsigned max_blank_lines = 8;

bool never_fuses(char letter) {
    return std::string_view("()[]{},; ").find(letter) != std::string_view::npos;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') literal += '\\';
        literal += letter == '\n' || letter == '\r' ? ' ' : letter;
    }
    return literal + '"';
}

}  // namespace

void SourceWriter::move_to(const SourcePosition& position) {
    wanted_ = position;
}

void SourceWriter::write_token(std::string_view text, bool touches_last) {
    catch_up();
    const std::size_t column = text_.size() - line_start_ + 1;
    if (column < wanted_.column) {
        text_.append(wanted_.column - column, ' ');
    } else if (!line_is_empty() && !touches_last && !never_fuses(text_.back()) &&
               !never_fuses(text.front())) {
        text_ += ' ';
    }
    text_ += text;
}

void SourceWriter::write_directive(std::string_view text) {
    if (!line_is_empty()) end_line();
    catch_up();
    text_ += '#';
    text_ += text;
    end_line();
}

std::string SourceWriter::finish() {
    end_line();
    return std::move(text_);
}

void SourceWriter::end_line() {
    text_ += '\n';
    line_start_ = text_.size();
    ++line_;
}

void SourceWriter::catch_up() {
    const bool same_file = wanted_.file == file_;
    if (same_file && wanted_.line >= line_ && wanted_.line - line_ <= max_blank_lines) {
        while (line_ < wanted_.line) end_line();
        return;
    }
    if (!line_is_empty()) end_line();
    text_ += "#line " + std::to_string(wanted_.line);
    if (!same_file) text_ += ' ' + string_literal(wanted_.file);
    end_line();
    file_ = wanted_.file;
    line_ = wanted_.line;
}

}  // namespace yoke::compiler
