#pragma once

#include <chrono>
#include <vector>

#include "bench/sparse/contender.hpp"

namespace yoke::bench::spmv {

double seconds_of(const auto& body) {
    const auto start = std::chrono::steady_clock::now();
    body();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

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
