#include "bench/harness/results.hpp"

#include <algorithm>

namespace yoke::bench {

Timing timing_of(std::vector<double> times_ms) {
    std::sort(times_ms.begin(), times_ms.end());
    const size_t count = times_ms.size();
    return {.median_ms = (times_ms[(count - 1) / 2] + times_ms[count / 2]) / 2,
            .min_ms = times_ms.front(),
            .max_ms = times_ms.back()};
}

std::optional<double> Measurement::copy_share() const {
    if (!timings[kernels_only] || !timings[blocking]) return std::nullopt;
    const double run_ms = timings[kernels_only]->median_ms / passes;
    return std::max(0.0, 1 - run_ms / timings[blocking]->median_ms);
}

}  // namespace yoke::bench
