#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// Whether a line is a preprocessor directive whose effect outlasts the block that it is in.
bool has_lasting_effect(std::string_view line);

/// Changes to a resolved source, which must outlive this object. Offsets always refer to the
/// original, so one rewriter can build on another's edits.
class SourceEdits {
public:
    explicit SourceEdits(std::string_view source);

    /// A name that the program does not use anywhere, and that no other `stem` gives.
    std::string fresh_name(std::string_view stem) const;

    /// `code` with each `$` made the start of a fresh name.
    std::string with_fresh_names(std::string_view code) const;

    /// A later replacement of the same token wins. One that starts inside another is void.
    void replace(const TokenSpan& token, std::string text);

    /// Replaces code that may span lines. Later lines keep their numbers, and directives in it stay
    /// if their effect outlasts it.
    void replace_lines(const TokenSpan& code, std::string text);

    /// Puts text around code, which may itself be edited. Surroundings must nest, and of two around
    /// the same code the later goes inside.
    void surround(const TokenSpan& code, std::string before, std::string after);

    /// Puts text between tokens, outside all that is surrounded there.
    void insert(std::size_t offset, std::string text);

    /// Adds whole lines before the source, after any added earlier.
    void add_prologue(std::string_view lines) { prologue_ += lines; }

    std::string apply() const;

private:
    struct Replacement {
        std::size_t length;
        std::string text;
    };

    /// The order of edits at one offset.
    enum class Stage : std::uint8_t { closing, insertion, opening, replacement };
    /// An offset, a stage, and two numbers that make surroundings nest.
    using Place = std::tuple<std::size_t, Stage, std::ptrdiff_t, std::ptrdiff_t>;

    std::string_view source_;
    std::string prefix_ = "yoke_";
    std::string prologue_;
    std::map<Place, Replacement> by_place_;
};

}  // namespace yoke::compiler
