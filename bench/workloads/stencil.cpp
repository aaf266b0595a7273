// Workloads in which each cell reads its neighbours.

#include <algorithm>

#include "bench/harness/check.hpp"
#include "bench/workloads/catalogue.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "stencil.cl.inc"
    ;

/// A grid that steps between two buffers, from an input that stays as it was.
class IteratedGrid {
public:
    IteratedGrid(Job& job, int cells, int steps)
        : steps_(steps),
          start_(job.input<float>(cells, uniform(0, 1))),
          spare_(job.scratch<float>(cells)),
          end_(job.output<float>(cells)) {}

    /// Calls `launch(from, to)` for each step.
    void run(const auto& launch) const {
        Array<float> from = start_;
        for (int left = steps_; left > 0; --left) {
            const Array<float> to = left % 2 == 1 ? end_ : spare_;
            launch(from, to);
            from = to;
        }
    }

    /// Repeats the steps on the host. `step_row(row, from, to)` gets pointers to the row's start.
    void check(int width, const std::function<void(int, const float*, float*)>& step_row) const {
        std::vector<float> from(start_.initial, start_.initial + start_.count);
        std::vector<float> to(from.size());
        const auto step = [&](size_t row) { step_row(row, &from[row * width], &to[row * width]); };
        for (int done = 0; done < steps_; ++done) {
            parallel_for(from.size() / width, step, 128);
            from.swap(to);
        }
        check_all(end_, [&](size_t i) { return near(from[i], 5e-6); });
    }

private:
    int steps_;
    Array<float> start_;
    Array<float> spare_;
    Array<float> end_;
};

Steps heat_2d(Job& job) {
    const int width = job.pick(75, 1000, 4000);
    const int height = job.pick(203, 1000, 3000);
    const float rate = 0.2F;
    const IteratedGrid grid(job, width * height, job.pick(10, 20, 150));
    const auto launch = [=, &job](Array<float> from, Array<float> to) {
        job.launch("heat_2d", {width, height}, {16, 16}, from, to, width, height, rate);
    };
    const auto step_row = [=](int y, const float* from, float* to) {
        const float* above = y > 0 ? from - width : from;
        const float* below = y + 1 < height ? from + width : from;
        for (int x = 0; x < width; ++x) {
            const float sides = from[x > 0 ? x - 1 : x] + from[x + 1 < width ? x + 1 : x];
            to[x] = (1 - 4 * rate) * from[x] + rate * (sides + above[x] + below[x]);
        }
    };
    return {[=] { grid.run(launch); }, [=] { grid.check(width, step_row); }};
}

Steps jacobi_3d(Job& job) {
    const int nx = job.pick(37, 128, 256);
    const int ny = job.pick(13, 100, 200);
    const int nz = job.pick(27, 100, 200);
    const IteratedGrid grid(job, nx * ny * nz, job.pick(5, 12, 100));
    const auto launch = [=, &job](Array<float> from, Array<float> to) {
        job.launch("jacobi_3d", {nx, ny, nz}, {32, 4, 2}, from, to, nx, ny, nz);
    };
    const auto step_row = [=](int row, const float* from, float* to) {
        std::copy_n(from, nx, to);
        const int y = row % ny;
        const int z = row / ny;
        if (y == 0 || z == 0 || y == ny - 1 || z == nz - 1) return;
        for (int x = 1; x < nx - 1; ++x) {
            const float in_plane = from[x - 1] + from[x + 1] + from[x - nx] + from[x + nx];
            to[x] = (in_plane + from[x - nx * ny] + from[x + nx * ny]) / 6;
        }
    };
    return {[=] { grid.run(launch); }, [=] { grid.check(nx, step_row); }};
}

Steps convolution(Job& job) {
    const int width = job.pick(93, 1600, 4096);
    const int height = job.pick(109, 1200, 4096);
    constexpr int radius = 3;
    constexpr int taps = 2 * radius + 1;
    const auto in = job.input<float>(width * height, uniform(0, 1));
    const auto filter = job.input<float>(taps * taps, uniform(-0.1F, 0.2F));
    const auto out = job.output<float>(width * height);
    const auto run = [=, &job] {
        job.launch("convolution", {width, height}, {16, 16}, in, filter, out, width, height);
    };
    const auto reference = [=](int i) {
        double sum = 0;
        for (int tap = 0; tap < taps * taps; ++tap) {
            const int x = std::clamp(i % width + tap % taps - radius, 0, width - 1);
            const int y = std::clamp(i / width + tap / taps - radius, 0, height - 1);
            sum += double{filter[tap]} * in[y * width + x];
        }
        return near(sum, 1e-5);
    };
    return {run, [=] { check_sample(out, 1'000'000, reference); }, job.pick(2, 1, 10)};
}

Steps sobel(Job& job) {
    const int width = job.pick(200, 3840, 8192);
    const int height = job.pick(150, 2160, 6144);
    const auto in = job.input<uint8_t>(width * height, below(256));
    const auto out = job.output<uint8_t>(width * height);
    const auto reference = [=](int i) {
        const int x = i % width;
        const int y = i / width;
        if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return 0;
        int gx = 0;
        int gy = 0;
        for (int offset = -1; offset <= 1; ++offset) {
            const int weight = offset == 0 ? 2 : 1;
            gx += weight * (in[i + offset * width + 1] - in[i + offset * width - 1]);
            gy += weight * (in[i + width + offset] - in[i - width + offset]);
        }
        return std::min(255, (std::abs(gx) + std::abs(gy)) / 4);
    };
    return {[=, &job] {
                job.launch("sobel", {width, height}, {}, in, out);
            },
            [=] { check_all(out, reference); }, job.pick(2, 2, 10)};
}

}  // namespace

std::vector<Workload> stencil_workloads() {
    return {{"heat_2d", source, heat_2d, {"heat_2d"}},
            {"jacobi_3d", source, jacobi_3d, {"jacobi_3d"}},
            {"convolution", source, convolution, {"convolution"}},
            {"sobel", source, sobel, {"sobel"}}};
}

}  // namespace yoke::bench
