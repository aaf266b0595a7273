#pragma once

#include <span>

#include "cli/environment.hpp"

namespace yoke::cli {

inline constexpr int usage_status = 2;

/// Becomes the command, so that its signals and exit status need no passing on. Returns only if it
/// cannot, with the status that a shell would give. `command` ends in a null pointer.
int run_command(std::span<char*> command, const Variables& from_flags);

}  // namespace yoke::cli
