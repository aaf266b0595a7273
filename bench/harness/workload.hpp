#pragma once

#include <functional>
#include <string>
#include <vector>

namespace yoke::bench {

class Job;

/// A workload whose arrays are ready.
struct Steps {
    /// Enqueues the computation. It can be repeated: either it starts afresh from the inputs, or it
    /// changes an `in_out` array and `check` allows for Job::runs().
    std::function<void()> run;
    /// Throws unless the outputs on the host are right.
    std::function<void()> check;
    /// Runs in one kernels-only timing, enough to make it long against the clock and clFinish.
    int passes = 1;
};

struct Workload {
    std::string name;
    const char* source = nullptr;
    Steps (*prepare)(Job&) = nullptr;
    /// Kernels that are launched with many groups, which write separate, regular ranges.
    std::vector<const char*> regular_kernels;
    std::vector<const char*> other_kernels;
    /// Whether the time is that of the calls, with next to no work in the kernels.
    bool tiny_launches = false;
};

}  // namespace yoke::bench
