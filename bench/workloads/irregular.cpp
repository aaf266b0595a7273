// Workloads whose addresses depend on their data.

#include <stdexcept>

#include "bench/harness/check.hpp"
#include "bench/workloads/catalogue.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "irregular.cl.inc"
    ;

/// The structure of a square sparse matrix, or of a graph, in compressed rows.
struct Pattern {
    Array<uint32_t> starts;
    Array<uint32_t> columns;
};

/// Each row has from 0 to `longest` entries, except that the first has `longest`.
Pattern random_pattern(Job& job, int rows, int longest) {
    std::vector<uint32_t> starts(rows + 1, longest);
    starts[0] = 0;
    for (int row = 1; row < rows; ++row) {
        starts[row + 1] = starts[row] + below(longest + 1)(row, random_bits(0, row));
    }
    return {job.input<uint32_t>(rows + 1, [&](size_t row, uint64_t) { return starts[row]; }),
            job.input<uint32_t>(starts.back(), below(rows))};
}

Steps csr_rows(Job& job) {
    const int rows = job.pick(4'001, 300'000, 1'000'000);
    const Pattern pattern = random_pattern(job, rows, 32);
    const auto values = job.input<float>(pattern.columns.count, uniform(-1, 1));
    const auto x = job.input<float>(rows, uniform(-1, 1));
    const auto y = job.output<float>(rows);
    const auto run = [=, &job] {
        job.launch("csr_rows", {rows}, {128}, pattern.starts, pattern.columns, values, x, y, rows);
    };
    const auto reference = [=](size_t row) {
        double sum = 0;
        for (uint32_t j = pattern.starts[row]; j < pattern.starts[row + 1]; ++j) {
            sum += double{values[j]} * x[pattern.columns[j]];
        }
        return near(sum, 1e-5);
    };
    return {run, [=] { check_all(y, reference); }, job.pick(2, 4, 12)};
}

Steps gather(Job& job) {
    const int n = job.pick(60'000, 4'000'000, 16'000'000);
    const auto table = job.input<float>(n / 4, uniform(-1, 1));
    const auto indices = job.input<uint32_t>(n, below(n / 4));
    const auto out = job.output<float>(n);
    return {[=, &job] { job.launch("gather", {n}, {}, table, indices, out); },
            [=] { check_all(out, [&](size_t i) { return table[indices[i]]; }); },
            job.pick(2, 6, 12)};
}

Steps scatter(Job& job) {
    const int n = job.pick(9'500, 3'000'000, 10'000'000);
    const auto in = job.input<float>(n, uniform(-1, 1));
    // Multiplying by a prime larger than n permutes the indices.
    const auto targets =
        job.input<uint32_t>(n, [=](size_t i, uint64_t) { return (i + 1) * 2'654'435'761 % n; });
    const auto out = job.output<float>(n);
    const auto check = [=] {
        std::vector<float> expected(n);
        parallel_for(n, [&](size_t i) { expected[targets[i]] = in[i]; });
        check_all(out, [&](size_t i) { return expected[i]; });
    };
    return {[=, &job] { job.launch("scatter", {n}, {256}, in, targets, out, n); }, check,
            job.pick(2, 4, 10)};
}

std::vector<uint32_t> levels_from(const Pattern& graph, uint32_t root) {
    constexpr uint32_t unreached = 0x7fffffff;
    std::vector<uint32_t> levels(graph.starts.count - 1, unreached);
    std::vector<uint32_t> queue{root};
    levels[root] = 0;
    for (size_t next = 0; next < queue.size(); ++next) {
        const uint32_t node = queue[next];
        for (uint32_t edge = graph.starts[node]; edge < graph.starts[node + 1]; ++edge) {
            const uint32_t neighbour = graph.columns[edge];
            if (levels[neighbour] != unreached) continue;
            levels[neighbour] = levels[node] + 1;
            queue.push_back(neighbour);
        }
    }
    return levels;
}

Steps bfs(Job& job) {
    const int nodes = job.pick(7'001, 700'000, 1'000'000);
    const int root = 0;
    const int deepest = 1000;  // Random graphs have a few dozen levels.
    const Pattern graph = random_pattern(job, nodes, 8);
    const auto found = job.scratch<uint8_t>(nodes);
    const auto changed = job.scratch<uint32_t>(1);
    const auto levels = job.output<uint32_t>(nodes);
    const auto run = [=, &job] {
        job.launch("bfs_start", {nodes}, {256}, levels, found, nodes, root);
        for (int level = 0; level < deepest; ++level) {
            job.clear(changed);
            job.launch("bfs_expand", {nodes}, {256}, graph.starts, graph.columns, levels, found,
                       nodes, level);
            job.launch("bfs_advance", {nodes}, {256}, levels, found, changed, nodes, level);
            if (job.read_first(changed) == 0) return;
        }
        throw std::runtime_error("wrong result: the search does not end");
    };
    const auto check = [=] {
        const std::vector<uint32_t> expected = levels_from(graph, root);
        check_all(levels, [&](size_t node) { return expected[node]; });
    };
    return {run, check, job.pick(1, 1, 3)};
}

}  // namespace

std::vector<Workload> irregular_workloads() {
    return {{"csr_rows", source, csr_rows, {"csr_rows"}},
            {"gather", source, gather, {"gather"}},
            {"scatter", source, scatter, {}, {"scatter"}},
            {"bfs", source, bfs, {"bfs_start"}, {"bfs_expand", "bfs_advance"}}};
}

}  // namespace yoke::bench
