#include "runtime/support/directive_file.hpp"

#include <fmt/core.h>

#include <fstream>
#include <stdexcept>
#include <utility>

#include "runtime/support/text.hpp"

namespace yoke::runtime {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string contents_of(const std::filesystem::path& path) {
    std::error_code error;
    std::ifstream file;
    if (std::filesystem::is_regular_file(path, error)) file.open(path, std::ios::binary);
    std::string text(max_file_bytes + 1, '\0');
    file.read(text.data(), std::ssize(text));
    if (!file.is_open() || file.bad()) {
        throw std::invalid_argument(fmt::format("cannot read the file '{}'", path.string()));
    }
    text.resize(file.gcount());
    if (text.size() > max_file_bytes) {
        throw std::invalid_argument(fmt::format("{} is larger than the limit of {} MiB",
                                                path.string(), max_file_bytes >> 20));
    }
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';  // It ends a comment too.
    }
    return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

/// Takes `word` and the blanks after it from the front of `text`, if it is there as a whole word.
bool take_word(std::string_view& text, std::string_view word) {
    if (!text.starts_with(word) || text.find_first_not_of(name_letters, word.size()) !=
                                       (text == word ? text.npos : word.size())) {
        return false;
    }
    text = trimmed(text.substr(word.size()));
    return true;
}

/// A line without its comment. A pragma pasted from a kernel is no comment: to skip one of a
/// pointer's ranges would make the others false.
std::string_view content_of(std::string_view line) {
    if (line.starts_with('#')) {
        std::string_view rest = trimmed(line.substr(1));
        if (take_word(rest, "pragma") && take_word(rest, "yoke")) line = rest;
    }
    return trimmed(line.substr(0, std::min(line.find('#'), line.find("//"))));
}

class DirectiveReader {
public:
    explicit DirectiveReader(std::string file) : file_(std::move(file)) {}

    std::vector<compiler::Directive> read(std::string_view text) {
        for (const std::string& line : split_text(text, '\n')) {
            ++line_;
            take(content_of(line));
        }
        if (!has_version_) fail("the file must begin with the line 'yoke directives 1'");
        return std::move(directives_);
    }

private:
    void take(std::string_view text) {
        if (std::exchange(continues_, false)) {
            add_text(text);
        } else if (text.empty()) {
            return;
        } else if (!has_version_) {
            take_version(text);
        } else if (take_word(text, "kernel")) {
            if (text.empty() || text.find_first_not_of(name_letters) != text.npos) {
                fail("expected 'kernel NAME', with nothing after the name");
            }
            kernel_name_ = text;
        } else {
            if (kernel_name_.empty()) fail("expected 'kernel NAME' before the first directive");
            directives_.push_back({kernel_name_, {}, file_, line_});
            add_text(text);
        }
    }

    void take_version(std::string_view text) {
        if (!take_word(text, "yoke") || !take_word(text, "directives") || text.empty()) {
            fail("the file must be UTF-8 text that begins with the line 'yoke directives 1'");
        }
        if (text != "1") fail("only version 1 of the format is known");
        has_version_ = true;
    }

    void add_text(std::string_view text) {
        continues_ = text.ends_with('\\');
        directives_.back().text += text;
        if (continues_) directives_.back().text.back() = ' ';
    }

    [[noreturn]] void fail(std::string_view complaint) const {
        throw std::invalid_argument(fmt::format("{}:{}: {}", file_, line_, complaint));
    }

    std::string file_;
    std::uint32_t line_ = 0;
    bool has_version_ = false;
    bool continues_ = false;  ///< The last line ended with a backslash.
    std::string kernel_name_;
    std::vector<compiler::Directive> directives_;
};

}  // namespace

std::vector<compiler::Directive> read_directive_file(const std::filesystem::path& path) {
    return DirectiveReader(path).read(contents_of(path));
}

}  // namespace yoke::runtime
