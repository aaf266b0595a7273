#include "bench/harness/parallel.hpp"

#include <algorithm>
#include <exception>
#include <thread>
#include <vector>

namespace yoke::bench {

void parallel_slices(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
    // A container may show hundreds of cores and grant a few.
    static const size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 32U);
    const size_t slices = std::clamp<size_t>(count / grain, 1, cores);
    std::vector<std::exception_ptr> failures(slices);
    const auto run_slice = [&](size_t slice) {
        try {
            body(count * slice / slices, count * (slice + 1) / slices);
        } catch (...) {
            failures[slice] = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> threads;
        for (size_t slice = 1; slice < slices; ++slice) threads.emplace_back(run_slice, slice);
        run_slice(0);
    }
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

}  // namespace yoke::bench
