// yoke-algebra-bench: three of the examples beside the workloads that do the same in OpenCL. Both
// sides share one queue and the workload's inputs, and the workload's own check judges both.

#include <cstring>
#include <iostream>

#include "bench/algebra/lines.hpp"
#include "bench/harness/job.hpp"
#include "bench/options.hpp"
#include "bench/workloads/catalogue.hpp"
#include "examples/algebra/bfs.hpp"
#include "examples/algebra/kmeans.hpp"
#include "examples/algebra/nbody.hpp"
#include "toolkit/table.hpp"
#include "toolkit/timing.hpp"

namespace yoke::bench {
namespace {

using namespace algebra;

constexpr int warm_ups = 3;

template <class T>
std::vector<T> input(const Job& job, size_t index) {
    const std::span<const std::byte> bytes = job.initial(index);
    std::vector<T> elements(bytes.size() / sizeof(T));
    std::memcpy(elements.data(), bytes.data(), bytes.size());
    return elements;
}

template <class T>
void hand_in(const Job& job, size_t index, const Matrix<T>& matrix) {
    const std::vector<T> elements = matrix.read();
    const std::span<std::byte> bytes = job.result(index);
    if (elements.size() * sizeof(T) != bytes.size())
        throw std::runtime_error("a result has the wrong size");
    std::memcpy(bytes.data(), elements.data(), bytes.size());
}

/// Starts one run. What it returns copies that run's results over the workload's.
using Expressions = std::function<std::function<void()>()>;

Expressions nbody(const Job& job) {
    return [&job, bodies = Vector<examples::Float4>(input<examples::Float4>(job, 0))] {
        const auto forces = examples::nbody(bodies, 0.01F);
        evaluate(forces);
        return [&job, forces] { hand_in(job, 1, forces); };
    };
}

Expressions kmeans(const Job& job) {
    constexpr Index features = 8;
    const auto by_feature = input<float>(job, 0);
    const auto seeds = input<float>(job, 1);
    const auto points =
        Matrix<float>(features, std::ssize(by_feature) / features, by_feature).transposed();
    return [&job, points, start = Matrix<float>(std::ssize(seeds) / features, features, seeds)] {
        Matrix<float> centres = start;
        const auto labels = examples::kmeans<uint32_t>(points, centres, job.pick(3, 4, 12));
        return [&job, centres, labels] {
            hand_in(job, 3, centres);
            hand_in(job, 4, labels);
        };
    };
}

Expressions bfs(const Job& job) {
    const auto starts = input<int32_t>(job, 0);
    const auto to = input<int32_t>(job, 1);
    const Index nodes = std::ssize(starts) - 1;
    std::vector<int32_t> from;
    for (int32_t node = 0; node < nodes; ++node) from.resize(starts[node + 1], node);
    return
        [&job, graph = SparseMatrix<bool>({nodes, nodes}, from, to, std::vector(to.size(), true))] {
            return [&job, levels = examples::bfs(graph, 0)] { hand_in(job, 4, levels); };
        };
}

Row compare(Device& device, const Workload& workload, Expressions (*prepare)(const Job&),
            const SuiteOptions& options) {
    Job job(device, workload, options.size());
    const Steps steps = workload.prepare(job);
    job.write_inputs(true);
    const Expressions expressions = prepare(job);

    std::function<void()> hand_in_results;
    const auto milliseconds = [&](const auto& run) {
        return 1e3 / steps.passes * seconds_of([&] {
                   for (int pass = 0; pass < steps.passes; ++pass) run();
                   job.finish();
               });
    };
    std::vector<double> by_hand;
    std::vector<double> generated;
    const Index allocated_before = statistics().bytes_allocated;
    for (int round = -warm_ups; round < options.repeats; ++round) {
        const double theirs = milliseconds(steps.run);
        const double ours = milliseconds([&] { hand_in_results = expressions(); });
        if (round < 0) continue;
        by_hand.push_back(theirs);
        generated.push_back(ours);
    }
    job.read_outputs(true);
    steps.check();
    job.poison_results();
    hand_in_results();
    steps.check();

    const Timing theirs = timing_of(by_hand);
    const Timing ours = timing_of(generated);
    const Lines lines = count_lines(workload);
    return {workload.name,
            format_number(theirs.median_ms),
            format_number(ours.median_ms),
            format_number(theirs.median_ms / ours.median_ms),
            format_number(theirs.min_ms / ours.min_ms),
            format_megabytes(statistics().bytes_allocated - allocated_before),
            std::to_string(lines.kernels) + "+" + std::to_string(lines.host),
            std::to_string(lines.expressions),
            format_percent(1.0 * lines.expressions / (lines.kernels + lines.host))};
}

void compare_all(const SuiteOptions& options) {
    const std::map<std::string, Expressions (*)(const Job&)> known{
        {"bfs", bfs}, {"kmeans", kmeans}, {"nbody", nbody}};
    std::vector<std::string> names = options.only;
    if (names.empty()) names = {"bfs", "kmeans", "nbody"};
    for (const std::string& name : names) {
        if (known.contains(name)) continue;
        throw std::invalid_argument("'" + name + "' is none of bfs, kmeans and nbody");
    }
    Device device;
    use_queue(device.queue());
    std::cout << "Platform: " << device.platform_name() << "\nDevice: " << device.name()
              << "\nSize " << options.size_name
              << "; times in ms, memory in MB. Every result is checked." << std::endl;
    std::vector<Row> rows{{"workload", "by hand", "expressions", "speed", "best speed", "memory",
                           "lines by hand", "lines", "share"}};
    for (const Workload& workload : select_workloads(names)) {
        rows.push_back(compare(device, workload, known.at(workload.name), options));
    }
    std::cout << format_table(rows);
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
    try {
        yoke::bench::compare_all(yoke::bench::parse_algebra_options(argc, argv));
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "yoke-algebra-bench: " << error.what() << '\n';
        return 1;
    }
}
