// Workloads on dense matrices.

#include "bench/harness/check.hpp"
#include "bench/workloads/catalogue.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "matrix.cl.inc"
    ;

constexpr int tile = 16;
constexpr int row_group = 128;
constexpr LocalMemory row_partials{row_group * sizeof(float)};

double dot(const float* a, const float* b, size_t b_stride, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; ++i) sum += double{a[i]} * b[i * b_stride];
    return sum;
}

/// Allows for the rounding in a float sum of `terms` products of random values in [-1, 1].
Expected rounded_sum(double sum, int terms) {
    return {sum, 1e-6 * terms};
}

Steps gemm(Job& job, const char* kernel) {
    const int m = job.pick(101, 400, 3072);
    const int n = job.pick(83, 416, 3072);
    const int k = job.pick(37, 384, 4096);
    const auto a = job.input<float>(m * k, uniform(-1, 1));
    const auto b = job.input<float>(k * n, uniform(-1, 1));
    const auto c = job.output<float>(m * n);
    const auto reference = [=](size_t i) {
        return rounded_sum(dot(a.initial + i / n * k, b.initial + i % n, n, k), k);
    };
    return {.run =
                [=, &job] {
                    job.launch(kernel, {n, m}, {tile, tile}, m, n, k, a, b, c);
                },
            .check = [=] { check_sample(c, 20'000, reference); }};
}

Steps transpose(Job& job) {
    const int rows = job.pick(123, 2000, 5000);
    const int columns = job.pick(91, 2500, 4000);
    const auto in = job.input<float>(rows * columns, uniform(-1, 1));
    const auto out = job.output<float>(rows * columns);
    const auto run = [=, &job] {
        job.launch("transpose", {columns, rows}, {tile, tile}, in, out, rows, columns);
    };
    const auto reference = [=](size_t i) { return in[i % rows * columns + i / rows]; };
    return {run, [=] { check_all(out, reference); }, job.pick(2, 3, 20)};
}

Steps gemv(Job& job) {
    const int rows = job.pick(53, 3000, 8000);
    const int columns = job.pick(301, 3000, 5000);
    const auto a = job.input<float>(rows * columns, uniform(-1, 1));
    const auto x = job.input<float>(columns, uniform(-1, 1));
    const auto y = job.output<float>(rows);
    const auto run = [=, &job] {
        job.launch("gemv", {rows * row_group}, {row_group}, a, x, y, columns, row_partials);
    };
    const auto reference = [=](size_t row) {
        return rounded_sum(dot(a.initial + row * columns, x.initial, 1, columns), columns);
    };
    return {run, [=] { check_all(y, reference); }, job.pick(2, 4, 24)};
}

Steps rms_norm(Job& job) {
    const int rows = job.pick(47, 2048, 8192);
    const int columns = job.pick(333, 2048, 2048);
    const auto in = job.input<float>(rows * columns, uniform(-2, 2));
    const auto gain = job.input<float>(columns, uniform(0.5F, 1.5F));
    const auto out = job.output<float>(rows * columns);
    const auto run = [=, &job] {
        job.launch("rms_norm", {rows * row_group}, {row_group}, in, gain, out, columns,
                   row_partials);
    };
    const auto check = [=] {
        std::vector<double> rms(rows);
        const auto find_rms = [&](size_t row) {
            const float* values = in.initial + row * columns;
            rms[row] = std::sqrt(dot(values, values, 1, columns) / columns);
        };
        parallel_for(rows, find_rms, 16);
        check_all(out, [&](size_t i) {
            return near(in[i] / rms[i / columns] * gain[i % columns], 1e-5);
        });
    };
    return {run, check, job.pick(2, 4, 24)};
}

Steps column_means(Job& job) {
    const int rows = job.pick(29, 1000, 600);
    const int columns = job.pick(2'311, 8'000, 60'000);
    const auto a = job.input<float>(rows * columns, uniform(0, 1));
    const auto means = job.output<float>(columns);
    const auto reference = [=](size_t column) {
        double sum = 0;
        for (int row = 0; row < rows; ++row) sum += a[row * columns + column];
        return near(sum / rows, 1e-5);
    };
    return {[=, &job] { job.launch("column_means", {columns}, {64}, a, means, rows, columns); },
            [=] { check_all(means, reference); }, job.pick(2, 4, 20)};
}

}  // namespace

std::vector<Workload> matrix_workloads() {
    return {
        {"gemm_naive", source, [](Job& job) { return gemm(job, "gemm_naive"); }, {"gemm_naive"}},
        {"gemm_tiled", source, [](Job& job) { return gemm(job, "gemm_tiled"); }, {"gemm_tiled"}},
        {"transpose", source, transpose, {"transpose"}},
        {"gemv", source, gemv, {"gemv"}},
        {"rms_norm", source, rms_norm, {"rms_norm"}},
        {"column_means", source, column_means, {"column_means"}}};
}

}  // namespace yoke::bench
