#pragma once

#include <chrono>
#include <vector>

namespace yoke {

struct Timing {
    double median_ms = 0;
    double min_ms = 0;
    double max_ms = 0;
};

/// Expects at least one time.
Timing timing_of(std::vector<double> times_ms);

double seconds_of(const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace yoke
