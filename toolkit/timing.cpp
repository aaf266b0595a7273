#include "toolkit/timing.hpp"

#include <algorithm>

namespace yoke {

Timing timing_of(std::vector<double> times_ms) {
    std::sort(times_ms.begin(), times_ms.end());
    const size_t count = times_ms.size();
    return {.median_ms = (times_ms[(count - 1) / 2] + times_ms[count / 2]) / 2,
            .min_ms = times_ms.front(),
            .max_ms = times_ms.back()};
}

}  // namespace yoke
