#pragma once

#include <vector>

namespace yoke {

struct Timing {
    double median_ms = 0;
    double min_ms = 0;
    double max_ms = 0;
};

/// Expects at least one time.
Timing timing_of(std::vector<double> times_ms);

}  // namespace yoke
