#pragma once

#include <cstdint>

namespace yoke::compiler {

/// The size of all the machine's last-level caches together, or a generous guess.
std::uint64_t host_cache_bytes();

}  // namespace yoke::compiler
