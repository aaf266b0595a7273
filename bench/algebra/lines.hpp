#pragma once

#include "bench/harness/workload.hpp"

namespace yoke::bench {

/// Lines of code, without blank ones and comments.
struct Lines {
    int kernels = 0;      ///< The hand-written ones.
    int host = 0;         ///< Their buffers and launches, without the checks and the harness.
    int expressions = 0;  ///< The example's function.
};

Lines count_lines(const Workload& workload);

}  // namespace yoke::bench
