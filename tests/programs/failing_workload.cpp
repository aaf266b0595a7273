// Seeded commands of every kind, for a member that fails under them. It prints each error that it
// is told of and starts again, with the same objects. It exits with 1 if it is ever given a wrong
// value. Usage: failing_workload SEED DRIVER BUFFERS EVENTS, which are how many the driver may be
// left with

#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

const char* const source =
#include "failing_workload.cl.inc"
    ;

constexpr size_t items = 8192;
constexpr size_t group = 64;
constexpr size_t word = sizeof(cl_uint);
using Words = std::vector<cl_uint>;

std::atomic<int> awaited_callbacks{0};

void check(cl_int code, const char* step) {
    if (code != CL_SUCCESS) throw std::runtime_error(step + (' ' + std::to_string(code)));
}

void expect(const cl_uint* found, const Words& wanted, const char* step) {
    if (std::equal(wanted.begin(), wanted.end(), found)) return;
    std::printf("WRONG %s\n", step);
    std::exit(1);
}

template <class Object>
using Owned = std::unique_ptr<Object, cl_int (*)(Object*)>;

template <class Object>
Owned<Object> make(cl_int (*release)(Object*), auto create, auto... arguments) {
    cl_int code = CL_SUCCESS;
    Owned<Object> made(create(arguments..., &code), release);
    check(code, "create");
    return made;
}

cl_device_id first_device() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "device");
    return device;
}

/// A buffer, with what it must hold.
struct Mirrored {
    Owned<_cl_mem> memory;
    Words words;
};

class Workload {
public:
    explicit Workload(unsigned seed) : random_(seed) {
        check(clBuildProgram(program_.get(), 0, nullptr, "", nullptr, nullptr), "build");
    }

    /// Its inputs are still on the host, so no failure of a launch need show.
    void run_from_intact_inputs() {
        mix(a_, b_);
        read(b_);
    }

    void run_a_chain() {
        write(a_);
        fill(b_);
        fill(bins_);
        for (int round = 0; round < 2; ++round) {
            std::vector<int> steps{0, 1, 2, 3, 4, 5, 6};
            std::ranges::shuffle(steps, random_);
            for (const int step : steps) {
                if (step == 0) mix(a_, b_);
                if (step == 1) mix(b_, a_);
                if (step == 2) bump(a_);
                if (step == 3) count(b_);
                if (step == 4) copy_part(a_, b_);
                if (step == 5) read_by_event(a_);
                if (step == 6) map(b_);
            }
        }
        for (const Mirrored* each : {&a_, &b_, &bins_}) read(*each);
    }

    /// Whatever can still be read after an error must be what some command left there. The counts
    /// are made only by whole launches, so a half that ran would show.
    void look_at_remains() {
        clFinish(queue());
        Words found(bins_.words.size());
        if (clEnqueueReadBuffer(queue(), bins_.memory.get(), CL_TRUE, 0, found.size() * word,
                                found.data(), 0, nullptr, nullptr) == CL_SUCCESS) {
            const cl_uint rest = std::accumulate(found.begin(), found.end(), 0U) % items;
            expect(&rest, {0}, "remains");
        }
    }

private:
    cl_command_queue queue() const { return queue_.get(); }

    Mirrored buffer(size_t count, cl_uint step) const {
        Words words(count);
        for (size_t i = 0; i < count; ++i) words[i] = i * step;
        return {make(clReleaseMemObject, clCreateBuffer, context_.get(), CL_MEM_COPY_HOST_PTR,
                     words.size() * word, words.data()),
                words};
    }

    void launch(const char* name, std::initializer_list<cl_mem> arguments,
                cl_event* event = nullptr) const {
        const auto kernel = make(clReleaseKernel, clCreateKernel, program_.get(), name);
        cl_uint index = 0;
        for (cl_mem argument : arguments)
            check(clSetKernelArg(kernel.get(), index++, sizeof(cl_mem), &argument), name);
        check(clEnqueueNDRangeKernel(queue(), kernel.get(), 1, nullptr, &items, &group, 0, nullptr,
                                     event),
              name);
    }

    void mix(const Mirrored& in, Mirrored& out) const {
        launch("mix", {in.memory.get(), out.memory.get()});
        for (size_t i = 0; i < items; ++i)
            out.words[i] = 3 * in.words[i] + in.words[i == 0 ? 0 : i - 1];
    }

    void bump(Mirrored& values) const {
        cl_event event = nullptr;
        launch("bump", {values.memory.get()}, &event);
        const Owned<_cl_event> owned(event, clReleaseEvent);
        const auto note_end = [](cl_event, cl_int, void*) { --awaited_callbacks; };
        check(clSetEventCallback(event, CL_COMPLETE, note_end, nullptr), "callback");
        ++awaited_callbacks;
        cl_int status = CL_QUEUED;
        check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                             nullptr),
              "status");
        for (size_t i = 0; i < items; ++i) values.words[i] = 5 * values.words[i] + i / group;
    }

    void count(const Mirrored& values) {
        launch("count", {values.memory.get(), bins_.memory.get()});
        for (const cl_uint value : values.words) ++bins_.words[value % 16];
    }

    void write(Mirrored& target) {
        std::ranges::generate(target.words, std::ref(random_));
        check(clEnqueueWriteBuffer(queue(), target.memory.get(), CL_TRUE, 0, items * word,
                                   target.words.data(), 0, nullptr, nullptr),
              "write");
    }

    void fill(Mirrored& target) {
        const cl_uint value = random_() % 100 * items;
        check(clEnqueueFillBuffer(queue(), target.memory.get(), &value, word, 0,
                                  target.words.size() * word, 0, nullptr, nullptr),
              "fill");
        std::ranges::fill(target.words, value);
    }

    void copy_part(const Mirrored& from, Mirrored& to) {
        const size_t first = random_() % (items / 2);
        check(clEnqueueCopyBuffer(queue(), from.memory.get(), to.memory.get(), first * word,
                                  items / 4 * word, items / 2 * word, 0, nullptr, nullptr),
              "copy");
        std::copy_n(&from.words[first], items / 2, &to.words[items / 4]);
    }

    void read(const Mirrored& from) {
        check(clEnqueueReadBuffer(queue(), from.memory.get(), CL_TRUE, 0, from.words.size() * word,
                                  found_.data(), 0, nullptr, nullptr),
              "read");
        expect(found_.data(), from.words, "read");
    }

    void read_by_event(const Mirrored& from) {
        cl_event event = nullptr;
        check(clEnqueueReadBuffer(queue(), from.memory.get(), CL_FALSE, 0, items * word,
                                  found_.data(), 0, nullptr, &event),
              "read later");
        const Owned<_cl_event> owned(event, clReleaseEvent);
        check(clWaitForEvents(1, &event), "wait");
        expect(found_.data(), from.words, "read later");
    }

    void map(const Mirrored& from) const {
        cl_int code = CL_SUCCESS;
        void* mapped = clEnqueueMapBuffer(queue(), from.memory.get(), CL_TRUE, CL_MAP_READ, 0,
                                          items * word, 0, nullptr, nullptr, &code);
        check(code, "map");
        expect(static_cast<cl_uint*>(mapped), from.words, "map");
        check(clEnqueueUnmapMemObject(queue(), from.memory.get(), mapped, 0, nullptr, nullptr),
              "unmap");
    }

    std::mt19937 random_;
    Words found_ = Words(items);
    const char* text_ = source;
    cl_device_id device_ = first_device();
    Owned<_cl_context> context_ =
        make(clReleaseContext, clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    Owned<_cl_command_queue> queue_ = make(clReleaseCommandQueue, clCreateCommandQueue,
                                           context_.get(), device_, CL_QUEUE_PROFILING_ENABLE);
    Owned<_cl_program> program_ =
        make(clReleaseProgram, clCreateProgramWithSource, context_.get(), 1, &text_, nullptr);
    Mirrored a_ = buffer(items, 7);
    Mirrored b_ = buffer(items, 0);
    Mirrored bins_ = buffer(16, 0);
};

bool works(Workload& workload, void (Workload::*part)(), const char* name) {
    try {
        (workload.*part)();
        return true;
    } catch (const std::runtime_error& error) {
        std::printf("error %s: %s\n", name, error.what());
        workload.look_at_remains();
        return false;
    }
}

void run(unsigned seed) {
    Workload workload(seed);
    works(workload, &Workload::run_from_intact_inputs, "intact");
    for (int tries = 0; tries < 2; ++tries) {
        if (works(workload, &Workload::run_a_chain, "chain")) return;
    }
    throw std::runtime_error("it never recovered");
}

void require_soon(const auto& holds, const char* failure) {
    for (int waits = 0; !holds(); ++waits) {
        if (waits == 5000) throw std::runtime_error(failure);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace

int main(int, char** arguments) try {
    run(std::stoul(arguments[1]));
    void* driver = dlopen(arguments[2], RTLD_LAZY);
    const auto live = reinterpret_cast<long (*)(const char*)>(dlsym(driver, "live_objects_of"));
    require_soon([] { return awaited_callbacks == 0; }, "a callback never came");
    require_soon([&] { return live("Buffer") <= std::stol(arguments[3]); }, "a buffer has leaked");
    require_soon([&] { return live("Event") <= std::stol(arguments[4]); }, "an event has leaked");
    require_soon([&] { return live("Program") + live("Kernel") == 0; }, "code has leaked");
} catch (const std::exception& error) {
    std::printf("FAILED %s\n", error.what());
    return 2;
}
