#pragma once

// Owning handles and short forms of common OpenCL calls. A helper whose call fails throws, which
// ends the test. Calls whose result is the point of a test are written out in that test.

#include "tests/api/precompiled.hpp"

namespace yoke::api_test {

using Bytes = std::vector<cl_uchar>;
using Words = std::vector<cl_uint>;
using Triple = std::array<size_t, 3>;

/// The local size of one-dimensional launches: drivers compile a kernel again for each new one.
constexpr size_t group_size = 16;

void check(cl_int code, std::source_location where = std::source_location::current());

struct Release {
    void operator()(cl_context context) const;
    void operator()(cl_command_queue queue) const;
    void operator()(cl_mem buffer) const;
    void operator()(cl_program program) const;
    void operator()(cl_kernel kernel) const;
    void operator()(cl_event event) const;
};

/// Owns one reference, and converts to the plain handle.
template <class Raw>
class Handle {
public:
    Handle() = default;
    explicit Handle(Raw raw) : raw_(raw) {}
    Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(raw_, other.raw_);
        return *this;
    }
    ~Handle() { reset(); }

    operator Raw() const { return raw_; }
    Raw get() const { return raw_; }
    /// The handle as a list of one.
    const Raw* list() const { return &raw_; }
    /// Where a call may store a new handle.
    Raw* out() {
        reset();
        return &raw_;
    }
    void reset() {
        if (raw_) Release{}(std::exchange(raw_, nullptr));
    }

private:
    Raw raw_ = nullptr;
};

using Context = Handle<cl_context>;
using Queue = Handle<cl_command_queue>;
using Buffer = Handle<cl_mem>;
using Program = Handle<cl_program>;
using Kernel = Handle<cl_kernel>;
using Event = Handle<cl_event>;

/// Calls a function whose last parameter receives the error code, and owns the result.
template <class Function, class... Arguments>
auto create(Function function, const Arguments&... arguments) {
    cl_int code = CL_INVALID_VALUE;
    Handle made{function(arguments..., &code)};
    check(code);
    return made;
}

/// The error code of such a function, which must return null when it fails.
template <class Function, class... Arguments>
cl_int error_of(Function function, const Arguments&... arguments) {
    cl_int code = CL_SUCCESS;
    const void* made = function(arguments..., &code);
    if (made && code != CL_SUCCESS) ADD_FAILURE() << "a refused call returned an object";
    return code;
}

/// A clGet*Info function bound to its object. Every query also checks that the size is reported
/// alike with and without a buffer, that a short buffer is refused, and that none is overrun.
class Info {
public:
    using Query = std::function<cl_int(cl_uint, size_t, void*, size_t*)>;

    explicit Info(Query query) : query_(std::move(query)) {}

    template <class T>
    T get(cl_uint name) const {
        T value{};
        std::memcpy(&value, bytes(name, sizeof(T)).data(), sizeof(T));
        return value;
    }
    template <class T>
    std::vector<T> list(cl_uint name) const {
        const Bytes raw = bytes(name);
        std::vector<T> values(raw.size() / sizeof(T));
        std::copy_n(raw.data(), values.size() * sizeof(T),
                    reinterpret_cast<cl_uchar*>(values.data()));
        return values;
    }
    std::string text(cl_uint name) const;
    Bytes bytes(cl_uint name) const;
    Bytes bytes(cl_uint name, size_t required_size) const;
    cl_int error(cl_uint name) const;

private:
    Query query_;
};

Info info(cl_platform_id platform);
Info info(cl_device_id device);
Info info(cl_context context);
Info info(cl_command_queue queue);
Info info(cl_mem buffer);
Info info(cl_program program);
Info info(cl_kernel kernel);
Info info(cl_event event);
Info build_info(cl_program program);

/// A value that names no parameter of any info query.
constexpr cl_uint unknown_name = 0x7FF0;

// Made on first use and shared by all tests.
cl_platform_id platform();
cl_device_id device();
cl_context context();
/// kernels.cl, built with argument information.
cl_program shared_program();

Context make_context();
Queue make_queue(cl_command_queue_properties properties = 0, cl_context owner = context());
Buffer make_buffer(size_t size_bytes, cl_mem_flags flags = 0, void* host = nullptr);
Buffer make_sub_buffer(cl_mem parent, size_t origin, size_t size_bytes, cl_mem_flags flags = 0);
Program make_program(const std::string& source);
Program build(const std::string& source, const std::string& options = "");
Event make_user_event();

/// The multiple of bytes at which a sub-buffer may start.
size_t base_alignment();

template <class T>
Buffer buffer_of(const std::vector<T>& contents, cl_mem_flags flags = 0) {
    return make_buffer(contents.size() * sizeof(T), flags | CL_MEM_COPY_HOST_PTR,
                       const_cast<T*>(contents.data()));
}

/// The whole of a buffer, by a blocking read.
template <class T = cl_uint>
std::vector<T> contents(cl_command_queue queue, cl_mem buffer) {
    std::vector<T> values(info(buffer).get<size_t>(CL_MEM_SIZE) / sizeof(T));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data(),
                              0, nullptr, nullptr));
    return values;
}

/// `first`, `first + step`, and so on.
Words sequence(size_t count, cl_uint first = 0, cl_uint step = 1);
Bytes random_bytes(size_t count, unsigned seed);

/// Names the first difference, where EXPECT_EQ would print only the start of both.
testing::AssertionResult same_bytes(std::span<const cl_uchar> actual,
                                    std::span<const cl_uchar> expected);

struct LocalMemory {
    size_t size_bytes;
};

void set_argument(cl_kernel kernel, cl_uint index, const Buffer& buffer);
void set_argument(cl_kernel kernel, cl_uint index, LocalMemory local);
template <class T>
void set_argument(cl_kernel kernel, cl_uint index, const T& value) {
    check(clSetKernelArg(kernel, index, sizeof value, &value));
}

template <class... Arguments>
void set_arguments([[maybe_unused]] cl_kernel kernel, const Arguments&... arguments) {
    [[maybe_unused]] cl_uint index = 0;
    (set_argument(kernel, index++, arguments), ...);
}

/// A kernel of the shared program, with its leading arguments set.
template <class... Arguments>
Kernel kernel_with(const char* name, const Arguments&... arguments) {
    Kernel kernel = create(clCreateKernel, shared_program(), name);
    set_arguments(kernel, arguments...);
    return kernel;
}

/// The two parameters that pass a wait list.
struct WaitList {
    WaitList() = default;
    WaitList(std::initializer_list<cl_event> list) : events(list) {}
    cl_uint count() const { return static_cast<cl_uint>(events.size()); }
    const cl_event* data() const { return events.empty() ? nullptr : events.data(); }

    std::vector<cl_event> events;
};

struct Range {
    cl_uint dimensions = 1;
    Triple global{1, 1, 1};
    Triple local{1, 1, 1};
    Triple offset{0, 0, 0};
};

Event launch(cl_command_queue queue, cl_kernel kernel, const Range& range,
             const WaitList& waits = {});
Event launch(cl_command_queue queue, cl_kernel kernel, size_t items, const WaitList& waits = {});
/// Sets every word of a buffer.
Event fill(cl_command_queue queue, cl_mem buffer, cl_uint value, const WaitList& waits = {});
Event marker(cl_command_queue queue, const WaitList& waits = {});

cl_int status(cl_event event);
void wait(const Event& event);
void complete(cl_event user_event);

/// Polls until the condition holds. False after a time that only a hang would take.
bool eventually(const std::function<bool()>& condition);

/// Gives work that wrongly escaped its dependencies a chance to run. No test needs it to pass.
void let_stray_work_run();

/// Where a box of bytes lies, as the rectangle calls describe it.
struct Box {
    Triple origin{};
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
};

/// What the rectangle calls do, on host memory. Pitches must not be zero.
void copy_box(const cl_uchar* source, const Box& from, cl_uchar* target, const Box& to,
              const Triple& region);

}  // namespace yoke::api_test
