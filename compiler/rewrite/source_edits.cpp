#include "compiler/rewrite/source_edits.hpp"

#include <algorithm>

namespace yoke::compiler {
namespace {

constexpr std::string_view lasting_directives[] = {
    "#line", "#undef", "#pragma OPENCL EXTENSION", "#pragma pack", "#pragma clang diagnostic",
};

}  // namespace

bool has_lasting_effect(std::string_view line) {
    return std::ranges::any_of(lasting_directives,
                               [&](std::string_view words) { return line.starts_with(words); });
}

SourceEdits::SourceEdits(std::string_view source) : source_(source) {
    for (unsigned attempt = 1; source.find(prefix_) != std::string_view::npos; ++attempt) {
        prefix_ = "yoke" + std::to_string(attempt) + '_';
    }
}

std::string SourceEdits::fresh_name(std::string_view stem) const {
    return prefix_ + std::string(stem);
}

std::string SourceEdits::with_fresh_names(std::string_view code) const {
    std::string text;
    for (const char letter : code) text += letter == '$' ? prefix_ : std::string(1, letter);
    return text;
}

void SourceEdits::replace(const TokenSpan& token, std::string text) {
    by_place_[{token.offset, Stage::replacement, 0, 0}] = {token.length, std::move(text)};
}

void SourceEdits::surround(const TokenSpan& code, std::string before, std::string after) {
    const auto length = static_cast<std::ptrdiff_t>(code.length);
    const std::ptrdiff_t age = std::ssize(by_place_);
    by_place_[{code.offset, Stage::opening, -length, age}] = {0, std::move(before)};
    by_place_[{code.offset + code.length, Stage::closing, length, -age}] = {0, std::move(after)};
}

void SourceEdits::insert(std::size_t offset, std::string text) {
    by_place_[{offset, Stage::insertion, 0, std::ssize(by_place_)}] = {0, std::move(text)};
}

void SourceEdits::replace_lines(const TokenSpan& code, std::string text) {
    const std::string_view old = source_.substr(code.offset, code.length);
    for (std::size_t end = old.find('\n'); end != old.npos;) {
        const std::size_t start = end + 1;
        end = old.find('\n', start);
        const std::string_view line = old.substr(start, end - start);
        text += '\n';
        if (has_lasting_effect(line)) text += line;
    }
    replace(code, std::move(text));
}

std::string SourceEdits::apply() const {
    std::string result = prologue_;
    std::size_t copied = 0;
    for (const auto& [place, replacement] : by_place_) {
        const std::size_t offset = std::get<0>(place);
        if (offset < copied) continue;
        result += source_.substr(copied, offset - copied);
        result += replacement.text;
        copied = offset + replacement.length;
    }
    result += source_.substr(copied);
    return result;
}

}  // namespace yoke::compiler
