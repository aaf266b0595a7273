#pragma once

#include <chrono>
#include <cstdint>

namespace yoke::runtime {

/// The one clock behind every time stamp that the platform reports.
inline std::uint64_t host_time_ns() {
    const auto elapsed = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::nanoseconds>(elapsed).count();
}

constexpr double to_seconds(std::uint64_t nanoseconds) {
    return static_cast<double>(nanoseconds) * 1e-9;
}

struct TimeSpan {
    std::uint64_t start_ns = 0;
    std::uint64_t end_ns = 0;

    double seconds() const { return to_seconds(end_ns - start_ns); }
};

}  // namespace yoke::runtime
