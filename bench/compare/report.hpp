#pragma once

#include <string>
#include <vector>

#include "bench/compare/comparison.hpp"

namespace yoke::bench {

/// The devices, a row for each workload and a summary. Expects at least one peer and one round.
std::string format_report(const Contender& yoke, const std::vector<Contender>& peers,
                          const std::vector<Mode>& modes);

}  // namespace yoke::bench
