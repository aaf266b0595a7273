#pragma once

#include <stdexcept>

#include "cli/trace/events.hpp"
#include "cli/trace/object_stream.hpp"

namespace yoke::trace {

/// Reads a trace once, from start to end, and holds one event at a time. The file may be a pipe.
/// An unreadable, foreign, newer or damaged one gets a std::runtime_error that names file and
/// cause.
class Reader {
public:
    static constexpr std::size_t max_members = 64;

    explicit Reader(std::string path);

    const std::string& path() const { return path_; }
    const Header& header() const { return header_; }

    /// In the file's order, which is not that of time. Unknown categories are skipped.
    std::optional<Event> next();

    /// Once next() has given nothing: whether the file stopped before the traced process's exit.
    bool is_truncated() const { return !has_end_; }

private:
    void read_header();
    std::runtime_error damage(const std::exception& cause) const;

    std::string path_;
    ObjectStream objects_;
    Header header_;
    bool has_end_ = false;
};

}  // namespace yoke::trace
