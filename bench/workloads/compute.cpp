// Workloads with much arithmetic for each byte.

#include <algorithm>
#include <array>
#include <mutex>

#include "bench/harness/check.hpp"
#include "bench/workloads/catalogue.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "compute.cl.inc"
    ;

constexpr float softening = 0.01F;

/// Components 0 to 2 are the acceleration of `body`, and 3 is its potential.
Expected force_on(Array<float> bodies, size_t body, size_t component) {
    double sum = 0;
    double magnitude = 0;
    for (size_t other = 0; other < bodies.count; other += 4) {
        std::array<double, 3> d{};
        for (size_t axis = 0; axis < 3; ++axis) {
            d[axis] = double{bodies[other + axis]} - bodies[4 * body + axis];
        }
        const double squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
        const double potential = bodies[other + 3] / std::sqrt(squared);
        const double term = component == 3 ? potential : potential * d[component] / squared;
        sum += term;
        magnitude += std::fabs(term);
    }
    // Rounding errors in a float sum grow with the root of its length.
    return {sum, magnitude * 3e-7 * std::sqrt(bodies.count / 4.0)};
}

Steps nbody(Job& job) {
    const int n = job.pick(790, 4'000, 100'000);
    const int group = job.pick(32, 128, 256);
    const auto bodies = job.input<float>(4 * n, uniform(0.1F, 2));
    const auto forces = job.output<float>(4 * n);
    const LocalMemory tile{4 * sizeof(float) * group};
    const auto reference = [=](size_t i) { return force_on(bodies, i / 4, i % 4); };
    return {[=, &job] { job.launch("nbody", {n}, {group}, bodies, forces, n, softening, tile); },
            [=] { check_sample(forces, 4'000, reference); }};
}

Expected between(double low, double high) {
    return {(low + high) / 2, (high - low) / 2};
}

/// The counts that float arithmetic can give at one point. The orbit is followed in double, with a
/// bound on how far a float orbit can be from it, so the range is wide only where it is chaotic.
Expected escape_count(double cx, double cy, int limit) {
    constexpr double rounding = 2e-6;
    double x = 0;
    double y = 0;
    double drift = 0;
    int earliest = limit;
    int count = 0;
    for (; count < limit; ++count) {
        const double radius = std::sqrt(x * x + y * y);
        if (radius + drift + rounding > 2) earliest = std::min(earliest, count);
        if (radius - drift - rounding > 2) break;
        if (drift > 2) return between(earliest, limit);
        drift = (2 * radius + drift) * drift + rounding * std::max(1.0, radius * radius / 4);
        y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
    }
    return between(earliest, count);
}

Steps mandelbrot(Job& job) {
    const int width = job.pick(117, 750, 3000);
    const int height = job.pick(93, 600, 2400);
    const int limit = job.pick(64, 256, 10'000);
    const float left = -2.1F;
    const float top = -1.2F;
    const float step = 3.0F / width;
    const auto counts = job.output<uint32_t>(width * height);
    const auto run = [=, &job] {
        job.launch("mandelbrot", {width, height}, {16, 16}, counts, width, height, left, top, step,
                   limit);
    };
    const auto reference = [=](int i) {
        const int row = i / width;
        return escape_count(left + double{step} * (i % width), top + double{step} * row, limit);
    };
    return {run, [=] { check_sample(counts, 50'000, reference); }};
}

constexpr int features = 8;
constexpr int clusters = 32;

/// Lloyd's algorithm in integers. Floats hold these distances exactly, so ties fall the same way.
class HostKmeans {
public:
    HostKmeans(Array<float> points, Array<float> seeds)
        : labels(points.count / features),
          centres(seeds.initial, seeds.initial + seeds.count),
          points_(points) {}

    void iterate() {
        Totals totals{};
        std::mutex mutex;
        parallel_slices(labels.size(), 1024, [&](size_t begin, size_t end) {
            const Totals partial = assign(begin, end);
            const std::lock_guard lock(mutex);
            for (size_t i = 0; i < totals.size(); ++i) totals[i] += partial[i];
        });
        for (int i = 0; i < clusters * features; ++i) {
            const int size = totals[clusters * features + i / features];
            if (size != 0) centres[i] = totals[i] / size;
        }
    }

    std::vector<int> labels;
    std::vector<int> centres;

private:
    using Point = std::array<int, features>;
    /// Sums laid out like the centres, then each cluster's size.
    using Totals = std::array<int, clusters*(features + 1)>;

    Totals assign(size_t begin, size_t end) {
        Totals totals{};
        for (size_t i = begin; i < end; ++i) {
            Point point;
            for (int f = 0; f < features; ++f) point[f] = points_[f * labels.size() + i];
            labels[i] = nearest(point);
            for (int f = 0; f < features; ++f) totals[labels[i] * features + f] += point[f];
            ++totals[clusters * features + labels[i]];
        }
        return totals;
    }

    int nearest(const Point& point) const {
        std::array<int, clusters> squared{};
        for (int cluster = 0; cluster < clusters; ++cluster) {
            for (int f = 0; f < features; ++f) {
                const int d = point[f] - centres[cluster * features + f];
                squared[cluster] += d * d;
            }
        }
        return std::min_element(squared.begin(), squared.end()) - squared.begin();
    }

    Array<float> points_;
};

Steps kmeans(Job& job) {
    const int n = job.pick(3'301, 100'000, 1'000'000);
    const int iterations = job.pick(3, 4, 12);
    const auto points = job.input<float>(n * features, below(256));
    const auto seeds = job.input<float>(clusters * features, below(256));
    const auto totals = job.scratch<uint32_t>(clusters * (features + 1));
    const auto centres = job.output<float>(clusters * features);
    const auto labels = job.output<uint32_t>(n);
    const auto run = [=, &job] {
        job.copy(seeds, centres);
        for (int iteration = 0; iteration < iterations; ++iteration) {
            job.launch("kmeans_assign", {n}, {128}, points, centres, labels, n);
            job.clear(totals);
            job.launch("kmeans_accumulate", {n}, {256}, points, labels, totals, n);
            job.launch("kmeans_update", {clusters}, {}, totals, centres);
        }
    };
    const auto check = [=] {
        HostKmeans host(points, seeds);
        for (int iteration = 0; iteration < iterations; ++iteration) host.iterate();
        check_all(labels, [&](size_t i) { return host.labels[i]; });
        check_all(centres, [&](size_t i) { return host.centres[i]; });
    };
    return {run, check, job.pick(2, 1, 2)};
}

}  // namespace

std::vector<Workload> compute_workloads() {
    return {{"nbody", source, nbody, {"nbody"}},
            {"mandelbrot", source, mandelbrot, {"mandelbrot"}},
            {"kmeans", source, kmeans, {"kmeans_assign"}, {"kmeans_accumulate", "kmeans_update"}}};
}

}  // namespace yoke::bench
