#include "sparse/market/lines.hpp"

#include <algorithm>

#include "sparse/market/fault.hpp"

namespace yoke::sparse::market {

std::optional<std::string_view> Lines::next() {
    const std::string_view text = peek();
    if (text.empty()) return std::nullopt;
    const std::string_view line = text.substr(0, text.find('\n'));
    advance(line.size() + 1);
    return line;
}

void Lines::refill() {
    const std::size_t last_break = rest_.rfind('\n');
    if (last_break != rest_.npos) {
        whole_ = rest_.substr(0, last_break + 1);
        rest_.remove_prefix(whole_.size());
        return;
    }
    ++number_;  // A failure belongs to the line being fetched.
    join_line();
    --number_;
    whole_ = joined_;
}

void Lines::join_line() {
    joined_ = rest_;
    rest_ = {};
    while (!ended_) {
        const std::string_view chunk = source_.read();
        ended_ = chunk.empty();
        const std::size_t line_end = std::min(chunk.find('\n'), chunk.size());
        if (joined_.size() + line_end > most_line_bytes)
            throw Fault("the line is longer than 1 MiB; it starts " + excerpt(joined_));
        joined_ += chunk.substr(0, line_end);
        if (line_end < chunk.size()) {
            rest_ = chunk.substr(line_end + 1);
            break;
        }
    }
    if (!ended_ || !joined_.empty()) joined_ += '\n';
}

}  // namespace yoke::sparse::market
