#include "bench/sparse/stopwatch.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "toolkit/timing.hpp"

namespace yoke::bench::spmv {
namespace {

bool another_thread_runs() {
    const std::string self = std::to_string(gettid());
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        if (task.path().filename() == self) continue;
        std::ifstream file(task.path() / "stat");
        std::string line;
        std::getline(file, line);
        // The state follows the thread's name, which may hold brackets of its own.
        const size_t name_end = line.rfind(')');
        if (name_end != std::string::npos && line.compare(name_end, 3, ") R") == 0) return true;
    }
    return false;
}

/// Warms the contender up, and finds how many of its products fill a batch.
size_t batch_size(Contender& contender, double batch_seconds) {
    wait_for_idle_threads();
    contender.run(2);  // These may compile, upload or start threads.
    for (size_t count = 1;; count *= 2) {
        const auto time = [&] { return seconds_of([&] { contender.run(count); }); };
        // The faster of two, so that one hiccup cannot make every batch too short.
        const double seconds = std::min(time(), time());
        if (seconds < batch_seconds / 4) continue;
        return std::max<size_t>(2, std::ceil(static_cast<double>(count) * batch_seconds / seconds));
    }
}

}  // namespace

void wait_for_idle_threads() {
    for (int tries = 0; tries < 200; ++tries) {
        if (!another_thread_runs()) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    static bool has_warned = false;
    if (!std::exchange(has_warned, true))
        std::fputs("warning: a thread stays busy between turns, which may skew times\n", stderr);
}

std::vector<double> time_in_turns(const std::vector<Contender*>& contenders,
                                  const Schedule& schedule) {
    std::vector<size_t> counts(contenders.size());
    for (size_t i = 0; i < contenders.size(); ++i)
        counts[i] = batch_size(*contenders[i], schedule.batch_ms / 1e3);

    std::vector<std::vector<double>> times_ms(contenders.size());
    for (int batch = 0; batch < schedule.batches; ++batch) {
        for (size_t i = 0; i < contenders.size(); ++i) {
            // Forbidding OpenMP to spin would slow its products, so its spinning is waited out.
            wait_for_idle_threads();
            // Untimed, to wake this contender's threads and win back the caches.
            contenders[i]->run(counts[i] / 4 + 1);
            const double seconds = seconds_of([&] { contenders[i]->run(counts[i]); });
            times_ms[i].push_back(seconds * 1e3 / static_cast<double>(counts[i]));
        }
    }
    std::vector<double> medians(contenders.size());
    for (size_t i = 0; i < contenders.size(); ++i)
        medians[i] = timing_of(times_ms[i]).median_ms / 1e3;
    return medians;
}

}  // namespace yoke::bench::spmv
