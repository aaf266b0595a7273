#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {

SourceEdits::SourceEdits(std::string_view source) : source_(source) {
    for (unsigned attempt = 1; source.find(prefix_) != std::string_view::npos; ++attempt) {
        prefix_ = "yoke" + std::to_string(attempt) + '_';
    }
}

std::string SourceEdits::fresh_name(std::string_view stem) const {
    return prefix_ + std::string(stem);
}

void SourceEdits::replace(const TokenSpan& token, std::string text) {
    by_offset_[token.offset] = {token.length, std::move(text)};
}

std::string SourceEdits::apply() const {
    std::string result = prologue_;
    std::size_t copied = 0;
    for (const auto& [offset, replacement] : by_offset_) {
        if (offset < copied) continue;
        result += source_.substr(copied, offset - copied);
        result += replacement.text;
        copied = offset + replacement.length;
    }
    result += source_.substr(copied);
    return result;
}

}  // namespace yoke::compiler
