#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "toolkit/timing.hpp"

namespace yoke::bench {

/// The ways in which a workload is timed. They index arrays.
enum Mode { kernels_only, blocking, non_blocking };
inline constexpr std::array all_modes{kernels_only, blocking, non_blocking};
inline constexpr std::array mode_titles{"kernels only", "blocking trip", "non-blocking trip"};

/// One workload on one platform.
struct Measurement {
    std::string name;
    bool tiny_launches = false;
    std::string error;  ///< Empty when every call succeeded and every result was right.
    std::string hash;   ///< Of the outputs' bytes after one round trip.
    size_t buffer_bytes = 0;
    size_t transfer_bytes = 0;  ///< In one round trip, inputs and outputs.
    size_t host_bytes = 0;
    size_t peak_resident_bytes = 0;
    double first_result_ms = 0;  ///< The build, if this workload made it, and the first round trip.
    int passes = 1;              ///< Runs in the kernels-only time. A round trip has one.
    std::array<std::optional<Timing>, all_modes.size()> timings;

    /// The part of the blocking round trip that the kernels do not account for, from 0 to 1.
    std::optional<double> copy_share() const;
};

struct Results {
    std::string platform;
    std::string device;
    std::string size;
    std::vector<Measurement> workloads;
};

}  // namespace yoke::bench
