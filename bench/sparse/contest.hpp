#pragma once

#include "bench/harness/device.hpp"
#include "bench/sparse/peers/peer.hpp"
#include "bench/sparse/problem.hpp"
#include "bench/sparse/result.hpp"
#include "bench/sparse/settings.hpp"

namespace yoke::bench::spmv {

/// Checks and times every contender on one problem. A contender that fails or is wrong is listed
/// in the result's failures, and has no time.
Result hold_contest(const Device& device, const std::vector<Peer>& peers, const Settings& settings,
                    const Problem& problem, const Statistics& statistics);

}  // namespace yoke::bench::spmv
