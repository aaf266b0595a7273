// Workloads in which work-items combine their values: reductions, scan, sort, histogram.

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "bench/harness/check.hpp"
#include "bench/workloads/catalogue.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "collective.cl.inc"
    ;

constexpr int group = 256;
constexpr int block = 2 * group;

Steps reduce_sum(Job& job) {
    const int n = job.pick(50'021, 8'000'000, 48'000'000);
    const int groups = job.pick(36, 256, 1024);
    const auto in = job.input<uint32_t>(n, below(1'000'000));
    const auto sums = job.scratch<uint32_t>(groups);
    const auto total = job.output<uint32_t>(1);
    const auto run = [=, &job] {
        job.launch("reduce_sum", {groups * group}, {group}, in, sums, n);
        job.launch("reduce_sum", {group}, {group}, sums, total, groups);
    };
    const auto reference = [=](size_t) { return std::accumulate(in.initial, in.initial + n, 0U); };
    return {run, [=] { check_all(total, reference); }, job.pick(2, 2, 20)};
}

Steps dot_product(Job& job) {
    const int n = job.pick(10'313, 4'000'000, 20'000'000);
    const auto a = job.input<float>(n, uniform(-1, 1));
    const auto b = job.input<float>(n, uniform(-1, 1));
    const auto sums = job.output<float>(divide_up(n, group));
    const LocalMemory products{group * sizeof(float)};
    const auto reference = [=](int index) {
        const int begin = index * group;
        const int end = std::min(begin + group, n);
        return near(std::inner_product(a.initial + begin, a.initial + end, b.initial + begin, 0.0),
                    2e-5);
    };
    return {[=, &job] { job.launch("dot_product", {n}, {group}, a, b, sums, n, products); },
            [=] { check_all(sums, reference); }, job.pick(2, 2, 16)};
}

/// Makes the scratch arrays for a scan, and returns what enqueues it.
std::function<void()> plan_scan(Job& job, Array<uint32_t> in, Array<uint32_t> out) {
    const int n = in.count;
    const int blocks = divide_up(n, block);
    const auto totals = job.scratch<uint32_t>(blocks);
    const auto scan_blocks = [=, &job] {
        job.launch("scan_blocks", {blocks * group}, {group}, in, out, totals, n);
    };
    if (blocks == 1) return scan_blocks;

    const auto offsets = job.scratch<uint32_t>(blocks);
    return [=, &job, scan_totals = plan_scan(job, totals, offsets)] {
        scan_blocks();
        scan_totals();
        job.launch("scan_add_offsets", {n}, {group}, out, offsets, n);
    };
}

Steps scan(Job& job) {
    const int n = job.pick(14'009, 3'000'000, 20'000'000);
    const auto in = job.input<uint32_t>(n, below(100));
    const auto out = job.output<uint32_t>(n);
    // By induction from the first element, this holds only for the right sums.
    const auto reference = [=](size_t i) { return i == 0 ? 0 : out.result[i - 1] + in[i - 1]; };
    return {plan_scan(job, in, out), [=] { check_all(out, reference); }, job.pick(2, 1, 8)};
}

std::vector<uint32_t> sorted_on_host(Array<uint32_t> keys) {
    std::vector<uint32_t> sorted(keys.initial, keys.initial + keys.count);
    constexpr size_t parts = 16;
    const auto edge = [&](size_t part) { return sorted.begin() + keys.count * part / parts; };
    const auto sort_part = [&](size_t part) { std::sort(edge(part), edge(part + 1)); };
    parallel_for(parts, sort_part, 1);
    for (size_t width = 2; width <= parts; width *= 2) {
        const auto merge = [&](size_t i) {
            std::inplace_merge(edge(i * width), edge(i * width + width / 2), edge((i + 1) * width));
        };
        parallel_for(parts / width, merge, 1);
    }
    return sorted;
}

Steps bitonic_sort(Job& job) {
    const int n = 1 << job.pick(14, 18, 22);
    const auto in = job.input<uint32_t>(n, below(~0U));
    const auto keys = job.output<uint32_t>(n);
    const auto run = [=, &job] {
        job.copy(in, keys);
        job.launch("bitonic_block", {n / 2}, {group}, keys, 2, block);
        for (int length = 2 * block; length <= n; length *= 2) {
            for (int stride = length / 2; stride >= block; stride /= 2) {
                job.launch("bitonic_step", {n / 2}, {group}, keys, length, stride);
            }
            job.launch("bitonic_block", {n / 2}, {group}, keys, length, length);
        }
    };
    const auto check = [=] {
        const std::vector<uint32_t> sorted = sorted_on_host(in);
        check_all(keys, [&](size_t i) { return sorted[i]; });
    };
    return {run, check, job.pick(1, 1, 2)};
}

Steps histogram(Job& job) {
    const int n = job.pick(40'009, 8'000'000, 128'000'000);
    const int groups = job.pick(30, 256, 1024);
    // The mean of two draws crowds the middle bins, as a photograph does.
    const auto bytes = job.input<uint8_t>(
        n, [](size_t, uint64_t bits) { return (bits % 256 + bits / 256 % 256) / 2; });
    const auto bins = job.output<uint32_t>(256);
    const auto run = [=, &job] {
        job.clear(bins);
        job.launch("histogram", {groups * group}, {group}, bytes, bins, n);
    };
    const auto check = [=] {
        std::array<std::atomic<uint32_t>, 256> totals{};
        parallel_slices(n, 65536, [&](size_t begin, size_t end) {
            std::array<uint32_t, 256> counts{};
            for (size_t i = begin; i < end; ++i) ++counts[bytes[i]];
            for (size_t bin = 0; bin < counts.size(); ++bin) totals[bin] += counts[bin];
        });
        check_all(bins, [&](size_t bin) { return totals[bin].load(); });
    };
    return {run, check, job.pick(2, 2, 12)};
}

}  // namespace

std::vector<Workload> collective_workloads() {
    return {{"reduce_sum", source, reduce_sum, {"reduce_sum"}},
            {"dot_product", source, dot_product, {"dot_product"}},
            {"scan", source, scan, {"scan_blocks", "scan_add_offsets"}},
            {"bitonic_sort", source, bitonic_sort, {"bitonic_block"}, {"bitonic_step"}},
            {"histogram", source, histogram, {}, {"histogram"}}};
}

}  // namespace yoke::bench
