#pragma once

#include <map>
#include <string>
#include <string_view>

#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// Changes to a resolved source, which must outlive this object. Offsets always refer to the
/// original, so one rewriter can build on another's edits.
class SourceEdits {
public:
    explicit SourceEdits(std::string_view source);

    /// A name that the program does not use anywhere, and that no other `stem` gives.
    std::string fresh_name(std::string_view stem) const;

    /// A later replacement of the same token wins. One that starts inside another is void.
    void replace(const TokenSpan& token, std::string text);

    /// Replaces code that may span lines. Later lines keep their numbers, and directives in it stay
    /// if their effect outlasts it.
    void replace_lines(const TokenSpan& code, std::string text);

    /// Adds whole lines before the source, after any added earlier.
    void add_prologue(std::string_view lines) { prologue_ += lines; }

    std::string apply() const;

private:
    struct Replacement {
        std::size_t length;
        std::string text;
    };

    std::string_view source_;
    std::string prefix_ = "yoke_";
    std::string prologue_;
    std::map<std::size_t, Replacement> by_offset_;
};

}  // namespace yoke::compiler
