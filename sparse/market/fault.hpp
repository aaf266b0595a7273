#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace yoke::sparse::market {

/// A cause alone. The caller that knows the file and the line turns it into the user's error.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// "FILE:LINE: cause", or "FILE: cause" if `line` is 0.
std::runtime_error located(std::string_view file, std::int64_t line, std::string_view cause);

/// "action: what the error number means".
Fault system_fault(std::string_view action, int error_number);

/// Text from a file, shortened and with all but printable ASCII escaped.
std::string printable(std::string_view text, std::size_t most_bytes);

/// The same in quotes.
std::string excerpt(std::string_view text, std::size_t most_bytes = 40);

/// "(row, column)" as a file counts them, from indices that start at 0.
std::string position(std::int64_t row, std::int64_t column);

}  // namespace yoke::sparse::market
