// A driver of ICD version 2 that passes everything on to PoCL, but for the one fault named by
// FAKE_DRIVER_FAULT: "build", "allocate", "launch" or "wait" fails, and with "clock" its time
// stamps are a day ahead. With "gaps" it refuses a rectangle whose last gap lies outside the
// buffer, as NVIDIA's does. With "old" it is an OpenCL 1.0 driver instead. While
// FAKE_DRIVER_WAITS_NEED holds the address of a word that is zero, waits fail too. With
// FAKE_DRIVER_MEMORY it refuses to have more than that many bytes of its own allocated.

#include <CL/cl_icd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>

#include "runtime/members/vendor_api.hpp"
#include "tests/programs/driver_backend.hpp"

namespace {

using namespace yoke::test_driver;

bool has_fault(const std::string& name) {
    const char* fault = std::getenv("FAKE_DRIVER_FAULT");
    return fault && name == fault;
}

cl_platform_id real_platform() {
    static cl_platform_id platform = first_platform_of("libpocl.so.2");
    return platform;
}

const cl_icd_dispatch& real() {
    return table_of(real_platform());
}

cl_int get_platform_info(cl_platform_id, cl_platform_info name, size_t capacity, void* value,
                         size_t* size) {
    const std::string text = name != CL_PLATFORM_VERSION ? "Fake"
                             : has_fault("old")          ? "OpenCL 1.0 Fake"
                                                         : "OpenCL 3.0 Fake";
    return Reply{capacity, value, size}.text(text);
}

cl_int get_device_ids(cl_platform_id, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
    return real().clGetDeviceIDs(real_platform(), type, capacity, devices, count);
}

cl_context create_context(const cl_context_properties*, cl_uint count, const cl_device_id* devices,
                          void*, void*, cl_int* code) {
    return real().clCreateContext(nullptr, count, devices, nullptr, nullptr, code);
}

template <cl_int code>
cl_int fail() {
    return code;
}

cl_mem fail_to_allocate(cl_context, cl_mem_flags, size_t, void*, cl_int* code) {
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
}

std::atomic<size_t> live_bytes{0};

/// A buffer counts until its last reference is released, which may be a sub-buffer's or a
/// command's.
cl_mem allocate_within_limit(cl_context context, cl_mem_flags flags, size_t size, void* host,
                             cl_int* code) {
    const size_t own_bytes = flags & CL_MEM_USE_HOST_PTR ? 0 : size;
    if (live_bytes.fetch_add(own_bytes) + own_bytes >
        std::stoull(std::getenv("FAKE_DRIVER_MEMORY"))) {
        live_bytes -= own_bytes;
        return fail_to_allocate(context, flags, size, host, code);
    }
    cl_mem memory = real().clCreateBuffer(context, flags, size, host, code);
    const auto forget = [](cl_mem, void* bytes) { live_bytes -= reinterpret_cast<size_t>(bytes); };
    real().clSetMemObjectDestructorCallback(memory, forget, reinterpret_cast<void*>(own_bytes));
    return memory;
}

bool may_wait() {
    const char* word = std::getenv("FAKE_DRIVER_WAITS_NEED");
    return !has_fault("wait") && (!word || *reinterpret_cast<cl_uint*>(std::stoull(word)) != 0);
}

cl_int finish(cl_command_queue queue) {
    return may_wait() ? real().clFinish(queue) : CL_OUT_OF_RESOURCES;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
    return may_wait() ? real().clWaitForEvents(count, events) : CL_OUT_OF_RESOURCES;
}

cl_int get_stamp_of_tomorrow(cl_event event, cl_profiling_info name, size_t capacity, void* value,
                             size_t* size) {
    const cl_int code = real().clGetEventProfilingInfo(event, name, capacity, value, size);
    if (value) *static_cast<cl_ulong*>(value) += 86'400'000'000'000;
    return code;
}

bool has_room(cl_mem memory, const size_t* origin, const size_t* region, size_t row_pitch,
              size_t slice_pitch) {
    size_t size = 0;
    real().clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, nullptr);
    return region[2] > 1 ? (origin[2] + region[2]) * slice_pitch <= size
                         : (origin[1] + region[1]) * row_pitch <= size;
}

template <auto slot, class Host>
cl_int transfer_strictly(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                         const size_t* origin, const size_t* host_origin, const size_t* region,
                         size_t row_pitch, size_t slice_pitch, size_t host_row_pitch,
                         size_t host_slice_pitch, Host* host, cl_uint count, const cl_event* waits,
                         cl_event* event) {
    if (!has_room(memory, origin, region, row_pitch, slice_pitch)) return CL_INVALID_VALUE;
    return (real().*slot)(queue, memory, blocking, origin, host_origin, region, row_pitch,
                          slice_pitch, host_row_pitch, host_slice_pitch, host, count, waits, event);
}

cl_int copy_strictly(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* from,
                     const size_t* to, const size_t* region, size_t from_row, size_t from_slice,
                     size_t to_row, size_t to_slice, cl_uint count, const cl_event* waits,
                     cl_event* event) {
    if (!has_room(source, from, region, from_row, from_slice) ||
        !has_room(target, to, region, to_row, to_slice)) {
        return CL_INVALID_VALUE;
    }
    return real().clEnqueueCopyBufferRect(queue, source, target, from, to, region, from_row,
                                          from_slice, to_row, to_slice, count, waits, event);
}

/// Real drivers keep state for each thread, which exit() destroys before any static object.
thread_local bool has_lost_thread_state = false;

cl_kernel create_kernel(cl_program program, const char* name, cl_int* code) {
    struct ThreadState {
        ~ThreadState() { has_lost_thread_state = true; }
    };
    thread_local const ThreadState state;
    return real().clCreateKernel(program, name, code);
}

cl_int release_program(cl_program program) {
    if (has_lost_thread_state) std::abort();
    return real().clReleaseProgram(program);
}

template <class Function>
void* address(Function function) {
    return reinterpret_cast<void*>(function);
}

void* find_for_platform(cl_platform_id, const char* wanted) {
    const std::string name = wanted;
    if (name == "clGetPlatformInfo") return address(get_platform_info);
    if (name == "clGetDeviceIDs") return address(get_device_ids);
    if (name == "clCreateContext") return address(create_context);
    if (name == "clCreateKernel") return address(create_kernel);
    if (name == "clReleaseProgram") return address(release_program);
    if (name == "clFinish") return address(finish);
    if (name == "clWaitForEvents") return address(wait_for_events);
    if (name == "clGetEventProfilingInfo" && has_fault("clock"))
        return address(get_stamp_of_tomorrow);
    if (name == "clBuildProgram" && has_fault("build"))
        return address(fail<CL_BUILD_PROGRAM_FAILURE>);
    if (name == "clCreateBuffer" && has_fault("allocate")) return address(fail_to_allocate);
    if (name == "clCreateBuffer" && std::getenv("FAKE_DRIVER_MEMORY"))
        return address(allocate_within_limit);
    if (name == "clEnqueueNDRangeKernel" && has_fault("launch")) {
        return address(fail<CL_OUT_OF_RESOURCES>);
    }
    if (has_fault("gaps")) {
        using Table = cl_icd_dispatch;
        if (name == "clEnqueueCopyBufferRect") return address(copy_strictly);
        if (name == "clEnqueueReadBufferRect")
            return address(transfer_strictly<&Table::clEnqueueReadBufferRect, void>);
        if (name == "clEnqueueWriteBufferRect")
            return address(transfer_strictly<&Table::clEnqueueWriteBufferRect, const void>);
    }
    if (name == "clGetProgramInfo") return nullptr;  // PoCL is slow to make binaries.
#define PASS_ON(function) \
    if (name == #function) return address(real().function);
    YOKE_VENDOR_FUNCTIONS(PASS_ON)
    return nullptr;
}

cl_int get_platforms(cl_uint, cl_platform_id* platforms, cl_uint* count) {
    static cl_icd_dispatch table{};
    static cl_icd_dispatch* handle = &table;
    if (has_fault("old")) {
        table.clGetPlatformInfo = get_platform_info;
    } else {
        table.clGetPlatformIDs = reinterpret_cast<cl_api_clGetPlatformIDs>(0x4F50454E434C3331);
        table.clUnloadCompiler = reinterpret_cast<cl_api_clUnloadCompiler>(0x4F50454E434C3331);
    }
    if (platforms) *platforms = reinterpret_cast<cl_platform_id>(&handle);
    if (count) *count = 1;
    return CL_SUCCESS;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* wanted) {
    const std::string name = wanted;
    if (name == "clIcdGetPlatformIDsKHR") return address(get_platforms);
    // The data belongs to the system's loader.
    if (name == "clIcdSetPlatformDispatchDataKHR") return address(std::abort);
    return name == "clIcdGetFunctionAddressForPlatformKHR" ? address(find_for_platform) : nullptr;
}
