#pragma once

#include <string>

namespace yoke::cli {

/// With about three digits and the unit that suits them.
std::string format_duration(double seconds);
std::string format_bytes(double bytes);

}  // namespace yoke::cli
