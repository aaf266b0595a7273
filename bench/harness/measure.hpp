#pragma once

#include <vector>

#include "bench/harness/device.hpp"
#include "bench/harness/results.hpp"
#include "bench/harness/size.hpp"
#include "bench/harness/workload.hpp"

namespace yoke::bench {

/// Checks one round trip, then times each of `modes` `repeats` times and checks again after each.
/// A wrong result or a failed call ends the workload and becomes the measurement's error.
Measurement measure(Device& device, const Workload& workload, Size size,
                    const std::vector<Mode>& modes, int repeats);

}  // namespace yoke::bench
