#pragma once

#include <string>

#include "sparse/market/stream.hpp"

namespace yoke::sparse::market {

inline constexpr std::size_t most_line_bytes = std::size_t{1} << 20;

/// Cuts a source into lines, holding one chunk and one unfinished line at most. Views are valid
/// until the next `peek` or `next`.
class Lines {
public:
    /// `source` must outlive it.
    explicit Lines(Source& source) : source_(source) {}

    /// Some unread lines, each with its '\n' even if the file's last has none. Empty at the end.
    std::string_view peek() {
        if (whole_.empty()) refill();
        return whole_;
    }

    /// Passes over the first line of `peek`, which is this long with its '\n'.
    void advance(std::size_t size_bytes) {
        whole_.remove_prefix(size_bytes);
        ++number_;
    }

    /// The next line, without its '\n'.
    std::optional<std::string_view> next();

    /// Of the last line taken, or of the one that could not be read. The first is 1.
    std::int64_t number() const { return number_; }

private:
    void refill();
    void join_line();

    Source& source_;
    std::string_view whole_;  ///< Lines ready to be taken.
    std::string_view rest_;   ///< What follows them in the source's chunk.
    std::string joined_;      ///< A line that lies in several chunks.
    bool ended_ = false;
    std::int64_t number_ = 0;
};

}  // namespace yoke::sparse::market
