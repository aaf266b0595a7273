// The JSON that the programs write and read. README.md describes it.
#pragma once

#include <string>
#include <vector>

#include "bench/compare/comparison.hpp"
#include "bench/harness/results.hpp"
#include "bench/harness/workload.hpp"

namespace yoke::bench {

std::string catalogue_json(const std::vector<Workload>& workloads);
std::string results_json(const Results& results);
std::string comparison_json(const Contender& yoke, const std::vector<Contender>& peers);

/// Reads what `results_json` wrote, and throws on anything else.
Results parse_results(const std::string& text);

}  // namespace yoke::bench
