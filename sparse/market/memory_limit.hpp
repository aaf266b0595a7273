#pragma once

#include <cstdint>
#include <filesystem>

namespace yoke::sparse::market {

/// The least of physical memory, the process's resource limits and its control groups' limits.
/// `root` holds proc/ and sys/.
std::int64_t memory_limit_bytes(const std::filesystem::path& root = "/");

}  // namespace yoke::sparse::market
