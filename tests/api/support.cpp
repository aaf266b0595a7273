#include "tests/api/support.hpp"

#include <chrono>
#include <stdexcept>

namespace yoke::api_test {
namespace {

constexpr const char* shared_source =
#include "kernels.cl.inc"
    ;

std::runtime_error query_error(cl_uint name, const std::string& problem) {
    return std::runtime_error(
        (testing::Message() << "query 0x" << std::hex << name << ": " << problem).GetString());
}

}  // namespace

void check(cl_int code, std::source_location where) {
    if (code == CL_SUCCESS) return;
    throw std::runtime_error((testing::Message()
                              << "OpenCL error " << code << " at " << where.file_name() << ":"
                              << where.line() << " in " << where.function_name())
                                 .GetString());
}

void Release::operator()(cl_context context) const {
    EXPECT_EQ(clReleaseContext(context), CL_SUCCESS);
}
void Release::operator()(cl_command_queue queue) const {
    EXPECT_EQ(clReleaseCommandQueue(queue), CL_SUCCESS);
}
void Release::operator()(cl_mem buffer) const {
    EXPECT_EQ(clReleaseMemObject(buffer), CL_SUCCESS);
}
void Release::operator()(cl_program program) const {
    EXPECT_EQ(clReleaseProgram(program), CL_SUCCESS);
}
void Release::operator()(cl_kernel kernel) const {
    EXPECT_EQ(clReleaseKernel(kernel), CL_SUCCESS);
}
void Release::operator()(cl_event event) const {
    EXPECT_EQ(clReleaseEvent(event), CL_SUCCESS);
}

Bytes Info::bytes(cl_uint name) const {
    size_t size = 0;
    if (const cl_int code = query_(name, 0, nullptr, &size); code != CL_SUCCESS) {
        throw query_error(name, "error " + std::to_string(code));
    }
    constexpr cl_uchar guard = 0xA5;
    Bytes value(size + 1, guard);
    if (size > 1 && query_(name, size - 1, value.data(), nullptr) != CL_INVALID_VALUE) {
        throw query_error(name, "a short buffer did not give CL_INVALID_VALUE");
    }
    size_t size_again = 0;
    check(query_(name, value.size(), value.data(), &size_again));
    if (size_again != size) throw query_error(name, "the size changed");
    if (value.back() != guard) throw query_error(name, "wrote past the reported size");
    value.pop_back();
    return value;
}

Bytes Info::bytes(cl_uint name, size_t required_size) const {
    Bytes value = bytes(name);
    if (value.size() == required_size) return value;
    throw query_error(
        name, std::to_string(value.size()) + " bytes instead of " + std::to_string(required_size));
}

std::string Info::text(cl_uint name) const {
    const Bytes value = bytes(name);
    if (value.empty() || std::ranges::find(value, 0) != value.end() - 1) {
        throw query_error(name, "the text does not end at its first null");
    }
    return {value.begin(), value.end() - 1};
}

cl_int Info::error(cl_uint name) const {
    std::array<cl_ulong, 64> value{};
    return query_(name, sizeof value, value.data(), nullptr);
}

Info info(cl_platform_id platform) {
    return Info{std::bind_front(clGetPlatformInfo, platform)};
}
Info info(cl_device_id device) {
    return Info{std::bind_front(clGetDeviceInfo, device)};
}
Info info(cl_context context) {
    return Info{std::bind_front(clGetContextInfo, context)};
}
Info info(cl_command_queue queue) {
    return Info{std::bind_front(clGetCommandQueueInfo, queue)};
}
Info info(cl_mem buffer) {
    return Info{std::bind_front(clGetMemObjectInfo, buffer)};
}
Info info(cl_program program) {
    return Info{std::bind_front(clGetProgramInfo, program)};
}
Info info(cl_kernel kernel) {
    return Info{std::bind_front(clGetKernelInfo, kernel)};
}
Info info(cl_event event) {
    return Info{std::bind_front(clGetEventInfo, event)};
}
Info build_info(cl_program program) {
    return Info{std::bind_front(clGetProgramBuildInfo, program, device())};
}

cl_platform_id platform() {
    cl_platform_id first = nullptr;
    check(clGetPlatformIDs(1, &first, nullptr));
    return first;
}

cl_device_id device() {
    static const cl_device_id shared = [] {
        cl_device_id first = nullptr;
        check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 1, &first, nullptr));
        return first;
    }();
    return shared;
}

// These two are released by static destructors, as applications do.
cl_context context() {
    static const Context shared = make_context();
    return shared;
}

cl_program shared_program() {
    static const Program shared = build(shared_source, "-cl-kernel-arg-info");
    return shared;
}

Context make_context() {
    const cl_device_id only = device();
    return create(clCreateContext, nullptr, 1, &only, nullptr, nullptr);
}

Queue make_queue(cl_command_queue_properties properties, cl_context owner) {
    return create(clCreateCommandQueue, owner, device(), properties);
}

Buffer make_buffer(size_t size_bytes, cl_mem_flags flags, void* host) {
    return create(clCreateBuffer, context(), flags, size_bytes, host);
}

Buffer make_sub_buffer(cl_mem parent, size_t origin, size_t size_bytes, cl_mem_flags flags) {
    const cl_buffer_region region{origin, size_bytes};
    return create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

Program make_program(const std::string& source) {
    const char* text = source.c_str();
    return create(clCreateProgramWithSource, context(), 1, &text, nullptr);
}

Program build(const std::string& source, const std::string& options) {
    Program program = make_program(source);
    const cl_int code = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
    if (code == CL_SUCCESS) return program;
    throw std::runtime_error("build error " + std::to_string(code) + ": " +
                             build_info(program).text(CL_PROGRAM_BUILD_LOG));
}

Event make_user_event() {
    return create(clCreateUserEvent, context());
}

size_t base_alignment() {
    return info(device()).get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

Words sequence(size_t count, cl_uint first, cl_uint step) {
    Words values(count);
    for (size_t i = 0; i < count; ++i) values[i] = first + static_cast<cl_uint>(i) * step;
    return values;
}

Bytes random_bytes(size_t count, unsigned seed) {
    // A block of prime length, repeated: quick for huge sizes, and a misplaced slice still shows.
    constexpr size_t block = 65521;
    std::minstd_rand random(seed + 1);
    Bytes bytes(count);
    std::generate_n(bytes.data(), std::min(count, block), [&] { return random() >> 8; });
    for (size_t at = block; at < count; at += block) {
        std::memcpy(&bytes[at], bytes.data(), std::min(block, count - at));
    }
    return bytes;
}

testing::AssertionResult same_bytes(std::span<const cl_uchar> actual,
                                    std::span<const cl_uchar> expected) {
    if (actual.size() != expected.size()) {
        return testing::AssertionFailure() << actual.size() << " bytes, not " << expected.size();
    }
    if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) {
        return testing::AssertionSuccess();
    }
    const auto [got, wanted] = std::ranges::mismatch(actual, expected);
    return testing::AssertionFailure() << "byte " << got - actual.begin() << " of " << actual.size()
                                       << " is " << int{*got} << ", not " << int{*wanted};
}

void set_argument(cl_kernel kernel, cl_uint index, const Buffer& buffer) {
    check(clSetKernelArg(kernel, index, sizeof(cl_mem), buffer.list()));
}

void set_argument(cl_kernel kernel, cl_uint index, LocalMemory local) {
    check(clSetKernelArg(kernel, index, local.size_bytes, nullptr));
}

Event launch(cl_command_queue queue, cl_kernel kernel, const Range& range, const WaitList& waits) {
    Event event;
    check(clEnqueueNDRangeKernel(queue, kernel, range.dimensions, range.offset.data(),
                                 range.global.data(), range.local.data(), waits.count(),
                                 waits.data(), event.out()));
    return event;
}

Event launch(cl_command_queue queue, cl_kernel kernel, size_t items, const WaitList& waits) {
    return launch(queue, kernel, Range{.global{items, 1, 1}, .local{group_size, 1, 1}}, waits);
}

Event fill(cl_command_queue queue, cl_mem buffer, cl_uint value, const WaitList& waits) {
    Event event;
    check(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0,
                              info(buffer).get<size_t>(CL_MEM_SIZE), waits.count(), waits.data(),
                              event.out()));
    return event;
}

Event marker(cl_command_queue queue, const WaitList& waits) {
    Event event;
    check(clEnqueueMarkerWithWaitList(queue, waits.count(), waits.data(), event.out()));
    return event;
}

cl_int status(cl_event event) {
    return info(event).get<cl_int>(CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void wait(const Event& event) {
    check(clWaitForEvents(1, event.list()));
}

void complete(cl_event user_event) {
    check(clSetUserEventStatus(user_event, CL_COMPLETE));
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
}

void let_stray_work_run() {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

void copy_box(const cl_uchar* source, const Box& from, cl_uchar* target, const Box& to,
              const Triple& region) {
    const auto row_start = [](const Box& box, size_t y, size_t z) {
        return box.origin[0] + (box.origin[1] + y) * box.row_pitch +
               (box.origin[2] + z) * box.slice_pitch;
    };
    for (size_t z = 0; z < region[2]; ++z) {
        for (size_t y = 0; y < region[1]; ++y) {
            std::memcpy(target + row_start(to, y, z), source + row_start(from, y, z), region[0]);
        }
    }
}

}  // namespace yoke::api_test
