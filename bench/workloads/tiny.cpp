// Thousands of launches with next to no work in each.

#include <stdexcept>

#include "bench/harness/check.hpp"
#include "bench/workloads/catalogue.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "tiny.cl.inc"
    ;

constexpr int n = 1000;
constexpr uint32_t multiplier = 1664525;

enum class Wait { never, finish, read };

/// The state after `runs` runs of `launches` steps. The steps of a run make one affine map.
uint32_t state_after(uint32_t state, int runs, int launches) {
    uint32_t scale = 1;
    uint32_t offset = 0;
    for (int step = 0; step < launches; ++step) {
        scale *= multiplier;
        offset = offset * multiplier + step;
    }
    for (int run = 0; run < runs; ++run) state = state * scale + offset;
    return state;
}

Steps tiny(Job& job, const char* kernel, Wait wait) {
    const int launches = job.pick(40, 2000, 2000);
    const auto state = job.in_out<uint32_t>(n, below(~0U));
    const auto run = [=, &job] {
        uint32_t first = wait == Wait::read ? state_after(state[0], job.runs(), launches) : 0;
        for (int step = 0; step < launches; ++step) {
            job.launch(kernel, {n}, {32}, state, n, step);
            first = first * multiplier + step;
            if (wait == Wait::finish) job.finish();
            if (wait == Wait::read && job.read_first(state) != first) {
                throw std::runtime_error("wrong result: a read did not see the launch before it");
            }
        }
    };
    const auto check = [=, &job] {
        check_all(state, [&](size_t i) { return state_after(state[i], job.runs(), launches); });
    };
    return {run, check};
}

Steps tiny_queued(Job& job) {
    return tiny(job, "tiny_queued", Wait::never);
}

Steps tiny_finish(Job& job) {
    return tiny(job, "tiny_finish", Wait::finish);
}

Steps tiny_read(Job& job) {
    return tiny(job, "tiny_read", Wait::read);
}

}  // namespace

std::vector<Workload> tiny_workloads() {
    std::vector<Workload> workloads{{"tiny_queued", source, tiny_queued, {"tiny_queued"}},
                                    {"tiny_finish", source, tiny_finish, {"tiny_finish"}},
                                    {"tiny_read", source, tiny_read, {"tiny_read"}}};
    for (Workload& workload : workloads) workload.tiny_launches = true;
    return workloads;
}

}  // namespace yoke::bench
