#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

namespace yoke::runtime {

enum class LogLevel : std::uint8_t { trace, debug, info, warn, error, off };

void set_log_level(LogLevel level);
bool is_logged(LogLevel level);
void write_log(LogLevel level, fmt::string_view format, fmt::format_args arguments);

/// Writes a line to standard error. Any thread may call it, also while the process exits.
template <class... Arguments>
void log(LogLevel level, fmt::format_string<const Arguments&...> format,
         const Arguments&... arguments) {
    if (is_logged(level)) write_log(level, format, fmt::make_format_args(arguments...));
}

}  // namespace yoke::runtime
