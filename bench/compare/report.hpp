#pragma once

#include <string>
#include <vector>

#include "bench/compare/comparison.hpp"

namespace yoke::bench {

/// The devices, a row for each workload and a summary. Expects at least one peer and one round.
/// If the peers `are_members`, Yoke is set against their summed speed too.
std::string format_report(const Contender& yoke, const std::vector<Contender>& peers,
                          const std::vector<Mode>& modes, bool are_members);

}  // namespace yoke::bench
