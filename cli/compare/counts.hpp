#pragma once

#include <cstdint>
#include <filesystem>

namespace yoke::cli {

/// The statistics of one run, over all its processes.
struct Counts {
    std::uint64_t launches = 0;
    std::uint64_t split_launches = 0;
    std::uint64_t bytes_moved = 0;
    double balance = 0;  ///< The members' mean busy time over the longest.
};

/// Adds up the --stats files that fill `folder`. Throws std::runtime_error for a damaged one.
Counts read_counts(const std::filesystem::path& folder);

}  // namespace yoke::cli
