#pragma once

#include "runtime/support/settings.hpp"

namespace yoke::cli {

/// Prints every device and driver found, whether it is in use, and why. Then throws
/// std::invalid_argument if the settings leave no member.
void list_devices(const runtime::Settings& settings, bool as_json);

}  // namespace yoke::cli
