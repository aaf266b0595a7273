#include "bench/harness/results.hpp"

#include <algorithm>

namespace yoke::bench {

std::optional<double> Measurement::copy_share() const {
    if (!timings[kernels_only] || !timings[blocking]) return std::nullopt;
    const double run_ms = timings[kernels_only]->median_ms / passes;
    return std::max(0.0, 1 - run_ms / timings[blocking]->median_ms);
}

}  // namespace yoke::bench
