#pragma once

#include <algorithm>
#include <span>

#include "runtime/support/clock.hpp"

namespace yoke::runtime {

/// A command with several parts ends with the last, and takes as long as the longest. A driver may
/// compile its part long after another has run, and that wait is no part of the run time.
inline TimeSpan joint_run_time(std::span<const TimeSpan> parts) {
    std::uint64_t end_ns = 0;
    std::uint64_t longest_ns = 0;
    for (const TimeSpan& part : parts) {
        end_ns = std::max(end_ns, part.end_ns);
        longest_ns = std::max(longest_ns, part.end_ns - std::min(part.start_ns, part.end_ns));
    }
    return {end_ns - longest_ns, end_ns};
}

}  // namespace yoke::runtime
