#pragma once

#include <cerrno>
#include <span>

#include "cli/environment.hpp"

namespace yoke::cli {

inline constexpr int usage_status = 2;

/// False, after saying why, if the settings name members or drivers that are not there.
bool named_hardware_exists(const runtime::Settings& settings);

/// The status that a shell gives when a command cannot start for this `errno`.
inline int status_for_no_start(int cause) {
    return cause == ENOENT ? 127 : 126;
}

/// Becomes the command, so that its signals and exit status need no passing on. Returns only if it
/// cannot, with the status that a shell would give. `command` ends in a null pointer.
int run_command(std::span<char*> command, const Variables& from_flags);

}  // namespace yoke::cli
