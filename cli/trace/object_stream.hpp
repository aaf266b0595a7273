#pragma once

#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::trace {

/// Cuts a file that holds one JSON array of objects into those objects' texts, in any layout and in
/// bounded memory. What is inside an object is left to a parser. Throws std::invalid_argument for
/// bad contents, and std::system_error if the file cannot be read.
class ObjectStream {
public:
    static constexpr std::size_t max_object_bytes = 16 << 20;
    static constexpr int max_depth = 32;

    explicit ObjectStream(const std::string& path);

    /// Valid until the next call. Nothing at the array's end, or where the file stops short of it.
    std::optional<std::string_view> next();

    /// Where the last object or fault starts.
    std::size_t line() const { return start_line_; }

private:
    int take();
    int take_after_blanks();
    bool take_rest_of_object();

    std::ifstream file_;
    std::string object_;
    std::size_t line_ = 1;
    std::size_t start_line_ = 1;
    bool is_first_ = true;
};

}  // namespace yoke::trace
