#pragma once

#include "runtime/support/settings.hpp"

namespace yoke::cli {

/// Prints what `yoke doctor` finds. Returns whether all is well.
bool run_doctor(const runtime::Settings& settings, bool as_json);

}  // namespace yoke::cli
