// yoke-soak repeats small OpenCL calls and prints the resident memory, which should stay flat.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <vector>

#include "bench/harness/device.hpp"

namespace yoke::bench {
namespace {

const char* const source = "kernel void count(global uint* p) { ++p[get_global_id(0)]; }";

constexpr size_t launches = 1'000'000;
constexpr size_t buffers = 100'000;
constexpr size_t items = 256;
constexpr size_t group_items = 64;
constexpr size_t samples = 10;
/// What allocators may keep. A leak of 16 bytes for each launch, or 100 for each buffer, is more.
constexpr double tolerated_growth_mb = 8;

double resident_mb() {
    size_t total_pages = 0;
    size_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
    return static_cast<double>(resident_pages * sysconf(_SC_PAGESIZE)) / 1e6;
}

/// Repeats `step`, and returns whether memory stayed flat from the first sample on.
bool soak(const char* name, size_t count, const std::function<void(size_t)>& step) {
    std::printf("%-32s", name);
    std::vector<double> sizes;
    for (size_t done = 1; done <= count; ++done) {
        step(done);
        if (done % (count / samples) != 0) continue;
        std::printf(" %6.1f", sizes.emplace_back(resident_mb()));
        std::fflush(stdout);
    }
    const bool is_flat = std::ranges::max(sizes) - sizes.front() <= tolerated_growth_mb;
    std::puts(is_flat ? "  flat" : "  GROWS");
    return is_flat;
}

class Counter {
public:
    OwnedBuffer make_buffer(size_t words) const {
        OwnedBuffer buffer = device_.make_buffer(CL_MEM_READ_WRITE, words * sizeof(cl_uint));
        const cl_uint zero = 0;
        require_success(clEnqueueFillBuffer(device_.queue(), buffer.get(), &zero, sizeof zero, 0,
                                            words * sizeof zero, 0, nullptr, nullptr),
                        "clEnqueueFillBuffer");
        return buffer;
    }

    void count(cl_mem buffer, cl_event* event = nullptr) const {
        require_success(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &buffer),
                        "clSetKernelArg");
        require_success(clEnqueueNDRangeKernel(device_.queue(), kernel_.get(), 1, nullptr, &items,
                                               &group_items, 0, nullptr, event),
                        "clEnqueueNDRangeKernel");
    }

    void expect(cl_mem buffer, size_t count) const {
        std::vector<cl_uint> words(items);
        require_success(
            clEnqueueReadBuffer(device_.queue(), buffer, CL_TRUE, 0, items * sizeof(cl_uint),
                                words.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
        if (words != std::vector<cl_uint>(items, count))
            throw std::runtime_error("a count is wrong");
    }

private:
    Device device_;
    OwnedKernel kernel_ = device_.make_kernel(source, "count");
};

bool soak_all() {
    const Counter counter;
    std::puts("Resident MB after each tenth of:");
    OwnedBuffer buffer = counter.make_buffer(items);
    bool is_flat = soak("1,000,000 launches", launches, [&](size_t done) {
        counter.count(buffer.get());
        if (done % 1000 == 0) counter.expect(buffer.get(), done);
    });

    buffer = counter.make_buffer(items);
    is_flat &= soak("100,000 launches with callbacks", launches / 10, [&](size_t done) {
        cl_event event = nullptr;
        counter.count(buffer.get(), &event);
        const auto release = [](cl_event same, cl_int, void*) { clReleaseEvent(same); };
        require_success(clSetEventCallback(event, CL_COMPLETE, release, nullptr),
                        "clSetEventCallback");
        if (done % 100 == 0) counter.expect(buffer.get(), done);
    });

    is_flat &= soak("100,000 buffers", buffers, [&](size_t done) {
        // Sizes vary, and most buffers are released while their launch is still to run.
        buffer = counter.make_buffer(items * (1 + done * 7 % 61));
        counter.count(buffer.get());
        if (done % 20 == 0) counter.expect(buffer.get(), 1);
    });

    buffer = counter.make_buffer(items);
    is_flat &= soak("1,000,000 launches with no wait", launches, [&](size_t done) {
        counter.count(buffer.get());
        if (done == launches) counter.expect(buffer.get(), done);
    });
    return is_flat;
}

}  // namespace
}  // namespace yoke::bench

int main() {
    try {
        return yoke::bench::soak_all() ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "\nyoke-soak: %s\n", error.what());
        return 2;
    }
}
