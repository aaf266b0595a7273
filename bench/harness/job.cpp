#include "bench/harness/job.hpp"

// Inlined so that the program needs no library but the loader.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

namespace yoke::bench {
namespace {

constexpr uint8_t poison = 0xff;
constexpr size_t chunk_bytes = size_t{1} << 20;

/// Hashes chunks side by side, then their hashes. The thread count does not affect the value.
uint64_t hash_bytes(const std::byte* bytes, size_t size_bytes, uint64_t seed) {
    std::vector<uint64_t> hashes((size_bytes + chunk_bytes - 1) / chunk_bytes);
    const auto hash_chunk = [&](size_t chunk) {
        const size_t offset = chunk * chunk_bytes;
        hashes[chunk] = XXH64(bytes + offset, std::min(chunk_bytes, size_bytes - offset), 0);
    };
    parallel_for(hashes.size(), hash_chunk, 1);
    return XXH64(hashes.data(), hashes.size() * sizeof(uint64_t), seed);
}

}  // namespace

Job::Job(Device& device, const Workload& workload, Size size) : device_(device), size_(size) {
    for (const auto* names : {&workload.regular_kernels, &workload.other_kernels}) {
        for (const char* name : *names) {
            kernels_.emplace_back(name, device.make_kernel(workload.source, name));
        }
    }
}

// After an error, transfers may still be using the host arrays.
Job::~Job() {
    clFinish(device_.queue());
}

int Job::pick(int test, int cpu, int gpu) const {
    if (size_ == Size::test) return test;
    return size_ == Size::cpu ? cpu : gpu;
}

uint32_t Job::read_first(Array<uint32_t> array) {
    uint32_t value = ~0U;
    require_success(clEnqueueReadBuffer(device_.queue(), array.buffer, CL_TRUE, 0, sizeof value,
                                        &value, 0, nullptr, nullptr),
                    "clEnqueueReadBuffer");
    return value;
}

void Job::finish() {
    require_success(clFinish(device_.queue()), "clFinish");
}

void Job::run(const Steps& steps) {
    steps.run();
    if (has_in_out_) ++runs_;
}

void Job::write_inputs(bool blocking) {
    for (const Storage& array : arrays_) {
        if (!array.initial) continue;
        require_success(
            clEnqueueWriteBuffer(device_.queue(), array.buffer.get(), blocking, 0, array.size_bytes,
                                 array.initial.get(), 0, nullptr, nullptr),
            "clEnqueueWriteBuffer");
    }
    runs_ = 0;
}

void Job::read_outputs(bool blocking) {
    for (const Storage& array : arrays_) {
        if (!array.result) continue;
        require_success(
            clEnqueueReadBuffer(device_.queue(), array.buffer.get(), blocking, 0, array.size_bytes,
                                array.result.get(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    }
}

void Job::poison_buffers() {
    for (const Storage& array : arrays_) {
        if (!array.initial) fill(array.buffer.get(), array.size_bytes, poison);
    }
    finish();
}

void Job::poison_results() {
    for (const Storage& array : arrays_) {
        if (!array.result) continue;
        parallel_slices(array.size_bytes, chunk_bytes, [&](size_t begin, size_t end) {
            std::memset(array.result.get() + begin, poison, end - begin);
        });
    }
}

uint64_t Job::hash_results() const {
    uint64_t hash = 0;
    for (const Storage& array : arrays_) {
        if (array.result) hash = hash_bytes(array.result.get(), array.size_bytes, hash);
    }
    return hash;
}

size_t Job::buffer_bytes() const {
    size_t total = 0;
    for (const Storage& array : arrays_) total += array.size_bytes;
    return total;
}

size_t Job::host_bytes() const {
    size_t total = 0;
    for (const Storage& array : arrays_) {
        if (array.initial) total += array.size_bytes;
        if (array.result) total += array.size_bytes;
    }
    return total;
}

void Job::set_bytes(cl_kernel kernel, cl_uint index, size_t size_bytes, const void* value) {
    require_success(clSetKernelArg(kernel, index, size_bytes, value), "clSetKernelArg");
}

const Job::Storage& Job::allocate(size_t size_bytes, Role role) {
    const cl_mem_flags flags = role == Role::input ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    Storage array{.buffer = device_.make_buffer(flags, size_bytes), .size_bytes = size_bytes};
    if (role == Role::input || role == Role::in_out) {
        array.initial = std::make_unique_for_overwrite<std::byte[]>(size_bytes);
    }
    if (role == Role::output || role == Role::in_out) {
        array.result = std::make_unique_for_overwrite<std::byte[]>(size_bytes);
    }
    has_in_out_ |= role == Role::in_out;
    return arrays_.emplace_back(std::move(array));
}

cl_kernel Job::find_kernel(std::string_view name) const {
    for (const auto& [listed_name, kernel] : kernels_) {
        if (listed_name == name) return kernel.get();
    }
    throw std::logic_error("the workload does not list the kernel " + std::string(name));
}

void Job::enqueue(cl_kernel kernel, Extents items, Extents group) {
    std::array<size_t, 3> global{};
    std::array<size_t, 3> local{};
    const bool has_group = !std::empty(group);
    for (size_t axis = 0; axis < items.size(); ++axis) {
        const int width = has_group ? std::data(group)[axis] : 1;
        local[axis] = width;
        global[axis] = divide_up(std::data(items)[axis], width) * width;
    }
    require_success(
        clEnqueueNDRangeKernel(device_.queue(), kernel, items.size(), nullptr, global.data(),
                               has_group ? local.data() : nullptr, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
}

void Job::fill(cl_mem buffer, size_t size_bytes, uint8_t value) {
    const uint32_t pattern = value * 0x01010101U;
    const size_t pattern_bytes = size_bytes % sizeof pattern == 0 ? sizeof pattern : 1;
    require_success(clEnqueueFillBuffer(device_.queue(), buffer, &pattern, pattern_bytes, 0,
                                        size_bytes, 0, nullptr, nullptr),
                    "clEnqueueFillBuffer");
}

void Job::copy_bytes(cl_mem from, cl_mem to, size_t size_bytes) {
    require_success(
        clEnqueueCopyBuffer(device_.queue(), from, to, 0, 0, size_bytes, 0, nullptr, nullptr),
        "clEnqueueCopyBuffer");
}

}  // namespace yoke::bench
