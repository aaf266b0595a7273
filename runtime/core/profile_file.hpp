#pragma once

#include <filesystem>

#include "scheduler/classic_policies.hpp"

/// Stored profiles. docs/policies.md gives the format. `members` are the names of those in use.
namespace yoke::runtime {

/// Throws std::invalid_argument with the cause.
scheduler::RateTable read_profile(const std::filesystem::path& file,
                                  std::span<const std::string> members);

/// Replaces the file at once, or logs why not.
void write_profile(const std::filesystem::path& file, std::span<const std::string> members,
                   const scheduler::RateTable& rates);

}  // namespace yoke::runtime
