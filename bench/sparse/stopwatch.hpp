#pragma once

#include <chrono>
#include <vector>

#include "bench/sparse/contender.hpp"

#include "toolkit/timing.hpp"

namespace yoke::bench::spmv {

struct Schedule {
    int batches = 5;
    double batch_ms = 10;
};

/// Returns once the process's other threads sleep. Warns, once, if they will not.
void wait_for_idle_threads();

/// Each contender's median seconds a product. They warm up, then take turns to run a batch.
std::vector<double> time_in_turns(const std::vector<Contender*>& contenders,
                                  const Schedule& schedule);

}  // namespace yoke::bench::spmv
