#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/compare/counts.hpp"

namespace yoke::cli {

/// What has been measured of one policy so far.
struct PolicyResult {
    std::string policy;
    std::vector<double> times_ms;
    std::optional<Counts> counts;
    std::string failure;  ///< Why it was dropped; empty if it was not.
};

std::string results_as_table(const std::vector<PolicyResult>& results);
std::string results_as_csv(const std::vector<PolicyResult>& results);

}  // namespace yoke::cli
