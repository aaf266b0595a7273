#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bench/harness/device.hpp"
#include "bench/harness/parallel.hpp"
#include "bench/harness/random.hpp"
#include "bench/harness/size.hpp"
#include "bench/harness/workload.hpp"

namespace yoke::bench {

/// A view of a buffer and its host memory, valid while its job lives.
template <class T>
struct Array {
    cl_mem buffer = nullptr;
    size_t count = 0;
    const T* initial = nullptr;  ///< What is written to the buffer; null unless an input.
    const T* result = nullptr;   ///< What was read from it; null unless an output.

    T operator[](size_t index) const { return initial[index]; }
};

/// A `local` kernel argument.
struct LocalMemory {
    size_t size_bytes;
};

/// One workload's arrays and kernels on a device. Every failure throws.
class Job {
public:
    using Extents = std::initializer_list<int>;
    template <class T>
    using Generator = std::function<T(size_t index, uint64_t random_bits)>;

    Job(Device& device, const Workload& workload, Size size);
    ~Job();

    // For workloads.

    int pick(int test, int cpu, int gpu) const;

    template <class T>
    Array<T> input(size_t count, const Generator<T>& generate) {
        return filled(add<T>(count, Role::input), generate);
    }
    template <class T>
    Array<T> in_out(size_t count, const Generator<T>& generate) {
        return filled(add<T>(count, Role::in_out), generate);
    }
    template <class T>
    Array<T> output(size_t count) {
        return add<T>(count, Role::output);
    }
    /// An array that lives on the device only.
    template <class T>
    Array<T> scratch(size_t count) {
        return add<T>(count, Role::scratch);
    }

    /// Rounds `items` up to whole groups. An empty `group` leaves the local size to the platform.
    template <class... Arguments>
    void launch(std::string_view name, Extents items, Extents group, Arguments... arguments) {
        cl_kernel kernel = find_kernel(name);
        cl_uint index = 0;
        (set_argument(kernel, index++, arguments), ...);
        enqueue(kernel, items, group);
    }
    template <class T>
    void clear(Array<T> array) {
        fill(array.buffer, array.count * sizeof(T), 0);
    }
    template <class T>
    void copy(Array<T> from, Array<T> to) {
        copy_bytes(from.buffer, to.buffer, from.count * sizeof(T));
    }
    /// Reads element 0 with a blocking call.
    uint32_t read_first(Array<uint32_t> array);
    void finish();

    /// How many runs have changed the `in_out` arrays since they were written. 0 if there are none.
    int runs() const { return runs_; }

    // For the harness.

    void run(const Steps& steps);
    void write_inputs(bool blocking);
    void read_outputs(bool blocking);
    /// Both set every bit, which makes floats NaN. The first covers outputs and scratch arrays.
    void poison_buffers();
    void poison_results();
    /// The host's side of an input and of an output, by the order in which the arrays were made.
    std::span<const std::byte> initial(size_t index) const {
        return {arrays_[index].initial.get(), arrays_[index].size_bytes};
    }
    std::span<std::byte> result(size_t index) const {
        return {arrays_[index].result.get(), arrays_[index].size_bytes};
    }
    uint64_t hash_results() const;
    size_t buffer_bytes() const;
    /// The host arrays' size. A round trip moves each once.
    size_t host_bytes() const;

private:
    enum class Role { input, output, in_out, scratch };

    struct Storage {
        OwnedBuffer buffer;
        size_t size_bytes = 0;
        std::unique_ptr<std::byte[]> initial;
        std::unique_ptr<std::byte[]> result;
    };

    template <class T>
    Array<T> add(size_t count, Role role) {
        const Storage& storage = allocate(count * sizeof(T), role);
        return {storage.buffer.get(), count, reinterpret_cast<const T*>(storage.initial.get()),
                reinterpret_cast<const T*>(storage.result.get())};
    }
    template <class T>
    Array<T> filled(Array<T> array, const Generator<T>& generate) {
        T* values = reinterpret_cast<T*>(arrays_.back().initial.get());
        const uint64_t seed = arrays_.size();
        parallel_for(array.count, [&](size_t i) { values[i] = generate(i, random_bits(seed, i)); });
        return array;
    }

    template <class T>
    static void set_argument(cl_kernel kernel, cl_uint index, Array<T> array) {
        set_bytes(kernel, index, sizeof(cl_mem), &array.buffer);
    }
    static void set_argument(cl_kernel kernel, cl_uint index, LocalMemory memory) {
        set_bytes(kernel, index, memory.size_bytes, nullptr);
    }
    template <class T>
        requires std::is_arithmetic_v<T>
    static void set_argument(cl_kernel kernel, cl_uint index, T value) {
        set_bytes(kernel, index, sizeof value, &value);
    }
    static void set_bytes(cl_kernel kernel, cl_uint index, size_t size_bytes, const void* value);

    const Storage& allocate(size_t size_bytes, Role role);
    cl_kernel find_kernel(std::string_view name) const;
    void enqueue(cl_kernel kernel, Extents items, Extents group);
    void fill(cl_mem buffer, size_t size_bytes, uint8_t value);
    void copy_bytes(cl_mem from, cl_mem to, size_t size_bytes);

    Device& device_;
    Size size_;
    std::vector<std::pair<std::string_view, OwnedKernel>> kernels_;
    std::vector<Storage> arrays_;
    bool has_in_out_ = false;
    int runs_ = 0;
};

constexpr int divide_up(int count, int divisor) {
    return (count + divisor - 1) / divisor;
}

}  // namespace yoke::bench
