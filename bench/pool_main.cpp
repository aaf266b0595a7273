// yoke-pool checks and times jobs whose buffers are larger than a member's memory.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "bench/harness/device.hpp"
#include "bench/harness/parallel.hpp"
#include "bench/harness/random.hpp"
#include "bench/options.hpp"

namespace yoke::bench {
namespace {

const char* const matrix_source =
#include "matrix.cl.inc"
    ;
const char* const stencil_source =
#include "stencil.cl.inc"
    ;
const char* const streaming_source =
#include "streaming.cl.inc"
    ;

constexpr size_t tile = 16;
/// The host holds this much of a buffer at a time.
constexpr size_t chunk_floats = 16 << 20;

/// Inputs are small integers, so that every result is exact on every device.
float input(uint64_t seed, size_t index) {
    return static_cast<float>(random_bits(seed, index) >> 61) - 4;
}

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

class PoolBench {
public:
    explicit PoolBench(const PoolOptions& options) : options_(options) {}

    void compare_sizes() {
        std::printf("%-24s%12s%12s%12s%10s\n", "Buffer over cap", "2", "4", "10", "spread");
        print_row("stencil, ps a cell", [this](size_t side) { return time_stencil(side); });
        for (const char* name : {"gemm_naive", "gemm_tiled"}) {
            print_row(name + std::string(", ps a madd"),
                      [&](size_t side) { return time_product(name, side); });
        }
    }

    void stream() {
        const auto [up, down] = pinned_rates();
        const size_t count = options_.stream_bytes / 3 / sizeof(float) / 256 * 256;
        if (count == 0 || count > UINT32_MAX)
            throw std::runtime_error("--stream must be from 3K to 47G");
        const OwnedBuffer sum = device_.make_buffer(CL_MEM_WRITE_ONLY, count * sizeof(float));
        const OwnedBuffer b = make_input(1, count);
        const OwnedBuffer c = make_input(2, count);
        const OwnedKernel kernel = make_kernel(streaming_source, "triad", sum.get(), b.get(),
                                               c.get(), 3.0F, static_cast<cl_uint>(count));
        const auto run = [&] { launch(kernel.get(), {count}, {256}); };
        double call_seconds = 0;
        const double first_seconds = seconds_of([&] {
            const auto start = Clock::now();
            run();
            call_seconds = seconds_since(start);
        });
        const double seconds = median_seconds(run);
        check(sum.get(), count, 1, [](size_t i) { return input(1, i) + 3 * input(2, i); });

        const auto bytes = static_cast<double>(3 * count * sizeof(float));
        std::printf("Pinned link:   %7.2f GB/s up, %.2f GB/s down\n", up / 1e9, down / 1e9);
        for (const auto& [label, time] :
             {std::pair("First launch:", first_seconds), std::pair("Later ones:", seconds)}) {
            std::printf("%-15s%7.2f GB/s for %.2f GB, %.0f%% of the faster direction\n", label,
                        bytes / time / 1e9, bytes / 1e9, 100 * bytes / time / std::max(up, down));
        }
        std::printf(
            "The first took %.0f ms, %.0f of them in the call, where a kernel is compiled\n",
            first_seconds * 1e3, call_seconds * 1e3);
    }

private:
    void print_row(const std::string& label, auto&& seconds_for_side) const {
        std::printf("%-24s", label.c_str());
        std::vector<double> times;
        for (const size_t factor : {2, 4, 10}) {
            const double side =
                std::sqrt(static_cast<double>(factor * options_.cap_bytes) / sizeof(float));
            if (side * side > INT32_MAX)
                throw std::runtime_error("the kernels need a cap under 800M");
            times.push_back(seconds_for_side(static_cast<size_t>(std::ceil(side / tile)) * tile));
            std::printf("%12.2f", times.back() * 1e12);
            std::fflush(stdout);
        }
        std::printf("%10.2f\n", std::ranges::max(times) / std::ranges::min(times));
    }

    double time_stencil(size_t side) {
        const OwnedBuffer in = make_input(1, side * side);
        const OwnedBuffer out = device_.make_buffer(CL_MEM_READ_WRITE, side * side * sizeof(float));
        const auto n = static_cast<cl_int>(side);
        const OwnedKernel kernel =
            make_kernel(stencil_source, "heat_2d", in.get(), out.get(), n, n, 0.25F);
        // Every size is timed over about as many cells, since one small launch is mostly noise.
        const size_t steps =
            std::max<size_t>(40 * options_.cap_bytes / sizeof(float) / (side * side), 1);
        const double seconds = warm_seconds([&] {
            for (size_t step = 0; step < steps; ++step)
                launch(kernel.get(), {side, side}, {tile, tile});
        });
        check(out.get(), side * side, 1, [side](size_t i) {
            const size_t x = i % side;
            const size_t y = i / side;
            return (input(1, i - (x > 0)) + input(1, i + (x + 1 < side)) +
                    input(1, i - side * (y > 0)) + input(1, i + side * (y + 1 < side))) /
                   4;
        });
        return seconds / static_cast<double>(steps * side * side);
    }

    double time_product(const char* name, size_t side) {
        const OwnedBuffer a = make_input(1, side * side);
        const OwnedBuffer b = make_input(2, side * side);
        const OwnedBuffer c = device_.make_buffer(CL_MEM_WRITE_ONLY, side * side * sizeof(float));
        const auto n = static_cast<cl_int>(side);
        const OwnedKernel kernel =
            make_kernel(matrix_source, name, n, n, n, a.get(), b.get(), c.get());
        const double seconds = warm_seconds([&] {
            launch(kernel.get(), {side, side}, {tile, tile});
        });
        // A step of just over an eighth of a row drifts across the columns.
        check(c.get(), side * side, side / 8 + 1, [side](size_t i) {
            float sum = 0;
            for (size_t p = 0; p < side; ++p)
                sum += input(1, i / side * side + p) * input(2, p * side + i % side);
            return sum;
        });
        return seconds / std::pow(static_cast<double>(side), 3);
    }

    /// Bytes a second to the device and back, from mapped CL_MEM_ALLOC_HOST_PTR memory.
    std::pair<double, double> pinned_rates() {
        const size_t size = std::min<size_t>(options_.cap_bytes / 4, 256 << 20);
        const OwnedBuffer far = device_.make_buffer(CL_MEM_READ_WRITE, size);
        const OwnedBuffer near = device_.make_buffer(CL_MEM_ALLOC_HOST_PTR, size);
        cl_int status = CL_SUCCESS;
        void* pinned = clEnqueueMapBuffer(device_.queue(), near.get(), CL_TRUE, CL_MAP_WRITE, 0,
                                          size, 0, nullptr, nullptr, &status);
        require_success(status, "clEnqueueMapBuffer");
        const double up = warm_seconds([&] { write(far.get(), 0, size, pinned); });
        const double down = warm_seconds([&] { read(far.get(), 0, size, pinned); });
        require_success(
            clEnqueueUnmapMemObject(device_.queue(), near.get(), pinned, 0, nullptr, nullptr),
            "clEnqueueUnmapMemObject");
        return {static_cast<double>(size) / up, static_cast<double>(size) / down};
    }

    OwnedKernel make_kernel(const char* source, const char* name, const auto&... arguments) {
        OwnedKernel kernel = device_.make_kernel(source, name);
        cl_uint index = 0;
        (set_argument(kernel.get(), index++, arguments), ...);
        return kernel;
    }

    void launch(cl_kernel kernel, std::initializer_list<size_t> global,
                std::initializer_list<size_t> local) const {
        require_success(clEnqueueNDRangeKernel(device_.queue(), kernel, global.size(), nullptr,
                                               global.begin(), local.begin(), 0, nullptr, nullptr),
                        "clEnqueueNDRangeKernel");
    }

    void write(cl_mem buffer, size_t offset, size_t size, const void* host) const {
        require_success(clEnqueueWriteBuffer(device_.queue(), buffer, CL_TRUE, offset, size, host,
                                             0, nullptr, nullptr),
                        "clEnqueueWriteBuffer");
    }

    void read(cl_mem buffer, size_t offset, size_t size, void* host) const {
        require_success(clEnqueueReadBuffer(device_.queue(), buffer, CL_TRUE, offset, size, host, 0,
                                            nullptr, nullptr),
                        "clEnqueueReadBuffer");
    }

    OwnedBuffer make_input(uint64_t seed, size_t count) const {
        OwnedBuffer buffer = device_.make_buffer(CL_MEM_READ_ONLY, count * sizeof(float));
        std::vector<float> chunk;
        for (size_t first = 0; first < count; first += chunk.size()) {
            chunk.resize(std::min(count - first, chunk_floats));
            parallel_for(chunk.size(), [&](size_t i) { chunk[i] = input(seed, first + i); });
            write(buffer.get(), first * sizeof(float), chunk.size() * sizeof(float), chunk.data());
        }
        return buffer;
    }

    /// Compares every `step`th element with `expected(index)`.
    void check(cl_mem buffer, size_t count, size_t step, const auto& expected) const {
        std::vector<float> chunk;
        for (size_t first = 0; first < count; first += chunk.size()) {
            chunk.resize(std::min(count - first, chunk_floats));
            read(buffer, first * sizeof(float), chunk.size() * sizeof(float), chunk.data());
            const auto check_one = [&](size_t sample) {
                const size_t index = first + sample * step;
                if (chunk[sample * step] != expected(index))
                    throw std::runtime_error("element " + std::to_string(index) + " is wrong");
            };
            parallel_for((chunk.size() + step - 1) / step, check_one, 256);
        }
    }

    double seconds_of(const auto& enqueue) const {
        const auto start = Clock::now();
        enqueue();
        require_success(clFinish(device_.queue()), "clFinish");
        return seconds_since(start);
    }

    double median_seconds(const auto& enqueue) const {
        std::vector<double> times(options_.repeats);
        std::ranges::generate(times, [&] { return seconds_of(enqueue); });
        std::ranges::sort(times);
        return times[times.size() / 2];
    }

    double warm_seconds(const auto& enqueue) const {
        seconds_of(enqueue);
        return median_seconds(enqueue);
    }

    const PoolOptions& options_;
    Device device_;
};

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
    const yoke::bench::PoolOptions options = yoke::bench::parse_pool_options(argc, argv);
    try {
        yoke::bench::PoolBench bench(options);
        options.stream_bytes > 0 ? bench.stream() : bench.compare_sizes();
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "\nyoke-pool: %s\n", error.what());
        return 1;
    }
}
