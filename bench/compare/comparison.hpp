// Arithmetic on results. Every `Results` given here lists the same workloads in the same order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/harness/results.hpp"

namespace yoke::bench {

/// A platform and what each of its processes measured.
struct Contender {
    std::string label;
    std::vector<Results> rounds;
};

/// The median of the rounds' medians, with their extremes, the largest peak memory and any error.
Results combine_rounds(const std::vector<Results>& rounds);

/// For each workload and mode the shortest time among the peers that passed, and the least memory.
Results best_of(const std::vector<Results>& peers);

/// The times that the peers would take if their speeds added up. A workload fails if it did on any.
Results summed(const std::vector<Results>& peers);

/// The peer's time over Yoke's. Empty if either failed or did not time this mode.
std::optional<double> speed_up(const Measurement& yoke, const Measurement& peer, Mode mode);

/// Whether a round trip moves at least 64 MB and at least 80% of its time is copying.
bool is_transfer_bound(const Measurement& peer);

}  // namespace yoke::bench
