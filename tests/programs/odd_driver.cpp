// A GPU's driver that has PoCL, or the library in ODD_DRIVER_BACKEND, do the work. It is linked
// once for each way of being found: as an ICD, by exported functions, and as a Pixel phone's is.
// ODD_DRIVER lists its oddities, with commas between:
//
//   1.1               It is OpenCL 1.1, and aborts in a later function.
//   embedded          The embedded profile, without 64-bit integers.
//   no-doubles
//   small-groups      At most 64 work-items.
//   no-argument-info
//   unified           Its memory is the host's, but it works on copies of what it is lent.
//   coherent          It has fine-grained SVM, and works in place.
//   fussy             With that, it still copies memory that is not whole cache lines.
//   slow              A build from source takes 50 ms more, and it has binaries.
//   forgetful         With that, it refuses its binaries.
//   crash-listing, hang-listing, crash-building, wrong
//
// It appends "PROGRAM EVENT" lines to the file ODD_DRIVER_LOG.

#include <CL/cl_icd.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "runtime/members/vendor_api.hpp"
#include "tests/programs/driver_backend.hpp"

namespace {

using namespace yoke::test_driver;
using yoke::runtime::query_text;

constexpr size_t small_group = 64;
constexpr std::string_view binary_mark = "odd binary\n";

bool is(const std::string& oddity) {
    const char* list = std::getenv("ODD_DRIVER");
    return list && (',' + std::string(list) + ',').find(',' + oddity + ',') != std::string::npos;
}

void note(const char* event) {
    const char* path = std::getenv("ODD_DRIVER_LOG");
    if (FILE* file = path ? std::fopen(path, "a") : nullptr) {
        std::fprintf(file, "%s %s\n", program_invocation_short_name, event);
        std::fclose(file);
    }
}

cl_platform_id backend() {
    static cl_platform_id platform = [] {
        const char* chosen = std::getenv("ODD_DRIVER_BACKEND");
        return first_platform_of(chosen ? chosen : "libpocl.so.2");
    }();
    return platform;
}

const cl_icd_dispatch& real() {
    return table_of(backend());
}

const char* version() {
    return is("1.1") ? "OpenCL 1.1 Odd" : "OpenCL 1.2 Odd";
}

cl_int get_platform_info(cl_platform_id, cl_platform_info name, size_t capacity, void* value,
                         size_t* size) {
    return Reply{capacity, value, size}.text(name == CL_PLATFORM_VERSION ? version() : "Odd");
}

cl_int get_device_ids(cl_platform_id, cl_device_type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
    if (is("crash-listing")) {
        std::fputs("odd: assertion failed\n", stderr);
        std::abort();
    }
    if (is("hang-listing")) sleep(600);
    return real().clGetDeviceIDs(backend(), CL_DEVICE_TYPE_ALL, capacity, devices, count);
}

std::string extensions() {
    return std::string("cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics") +
           (is("no-doubles") || is("embedded") ? "" : " cl_khr_fp64");
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* value,
                       size_t* size) {
    const Reply reply{capacity, value, size};
    if (is("1.1") && (name >= CL_DEVICE_LINKER_AVAILABLE || name == CL_DEVICE_DOUBLE_FP_CONFIG))
        return CL_INVALID_VALUE;
    if (is("small-groups") && name == CL_DEVICE_MAX_WORK_GROUP_SIZE) return reply.with(small_group);
    switch (name) {
        case CL_DEVICE_NAME: return reply.text("Odd GPU");
        case CL_DEVICE_TYPE: return reply.with<cl_device_type>(CL_DEVICE_TYPE_GPU);
        case CL_DEVICE_VERSION: return reply.text(version());
        case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.with<cl_uint>(100'000);
        case CL_DEVICE_EXTENSIONS: return reply.text(extensions());
        case CL_DEVICE_PROFILE:
            return reply.text(is("embedded") ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
        case CL_DEVICE_HOST_UNIFIED_MEMORY:
            return reply.with<cl_bool>(is("unified") || is("coherent"));
        case CL_DEVICE_SVM_CAPABILITIES:
            return reply.with<cl_bitfield>(is("coherent") ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0);
        default: return real().clGetDeviceInfo(device, name, capacity, value, size);
    }
}

cl_context create_context(const cl_context_properties*, cl_uint count, const cl_device_id* devices,
                          void*, void*, cl_int* code) {
    return real().clCreateContext(nullptr, count, devices, nullptr, nullptr, code);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                     cl_int* code) {
    if ((flags & CL_MEM_USE_HOST_PTR) && (!is("coherent") || (is("fussy") && size % 64 != 0)))
        flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return real().clCreateBuffer(context, flags, size, host, code);
}

std::string source_of(cl_program program) {
    return query_text(real().clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

/// A binary is the source, and is marked by a comment at its end once it has been loaded.
constexpr std::string_view loaded_mark = "\n// loaded";

cl_program load_binary(cl_context context, cl_uint, const cl_device_id*, const size_t* sizes,
                       const char** binaries, cl_int*, cl_int* code) {
    std::string text(*binaries, *sizes);
    *code = CL_INVALID_BINARY;
    if (is("forgetful") || !text.starts_with(binary_mark)) return nullptr;
    const char* source = text.append(loaded_mark).c_str() + binary_mark.size();
    return real().clCreateProgramWithSource(context, 1, &source, nullptr, code);
}

cl_int get_program_info(cl_program program, cl_program_info name, size_t capacity, void* value,
                        size_t* size) {
    const std::string binary = is("slow") ? std::string(binary_mark) + source_of(program) : "";
    if (name == CL_PROGRAM_BINARY_SIZES) return Reply{capacity, value, size}.with(binary.size());
    if (name != CL_PROGRAM_BINARIES) return CL_INVALID_VALUE;
    binary.copy(*static_cast<char**>(value), binary.size());
    return CL_SUCCESS;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* given, void*, void*) {
    if (is("crash-building")) std::abort();
    const std::string source = source_of(program);
    const auto has = [&](const char* word) { return source.find(word) != source.npos; };
    std::string options = given;
    if (is("1.1") && options.find("CL1.2") != options.npos) return CL_INVALID_BUILD_OPTIONS;
    if (is("1.1")) options += " -cl-std=CL1.1";
    if ((is("no-doubles") && has("double ")) || (is("embedded") && has("long")))
        return CL_BUILD_PROGRAM_FAILURE;
    note(source.ends_with(loaded_mark) ? "loads" : "compiles");
    if (is("slow") && !source.ends_with(loaded_mark)) usleep(50'000);
    return real().clBuildProgram(program, count, devices, options.c_str(), nullptr, nullptr);
}

cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                      size_t capacity, void* value, size_t* size) {
    if (is("small-groups") && name == CL_KERNEL_WORK_GROUP_SIZE)
        return Reply{capacity, value, size}.with(small_group);
    return real().clGetKernelWorkGroupInfo(kernel, device, name, capacity, value, size);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint count, const cl_event* waits,
              cl_event* event) {
    size_t items = 1;
    for (cl_uint axis = 0; local && axis < dimensions; ++axis) items *= local[axis];
    if (is("small-groups") && items > small_group) return CL_INVALID_WORK_GROUP_SIZE;
    // PoCL before 7.0 may abort if launches overlap.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const cl_int code =
        real().clEnqueueNDRangeKernel(queue, kernel, dimensions, is("wrong") ? nullptr : offset,
                                      global, local, count, waits, event);
    return code == CL_SUCCESS ? real().clFinish(queue) : code;
}

cl_int withhold_argument_info() {
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

cl_int get_platforms(cl_uint, cl_platform_id* platforms, cl_uint* count);

void* find(const char* wanted) {
    const std::string name = wanted;
#define USE(function, own) \
    if (name == #function) return reinterpret_cast<void*>(own);
#define ABORT_IN(function) USE(function, std::abort)
#define PASS_ON(function) USE(function, real().function)
    USE(clGetPlatformIDs, get_platforms)
    USE(clGetPlatformInfo, get_platform_info)
    USE(clGetDeviceIDs, get_device_ids)
    USE(clGetDeviceInfo, get_device_info)
    USE(clCreateContext, create_context)
    USE(clCreateBuffer, create_buffer)
    USE(clCreateProgramWithBinary, load_binary)
    USE(clGetProgramInfo, get_program_info)
    USE(clBuildProgram, build_program)
    USE(clGetKernelWorkGroupInfo, get_group_info)
    USE(clEnqueueNDRangeKernel, launch)
    if (is("1.1")) {
        YOKE_1_2_FUNCTIONS(ABORT_IN)
    }
    if (is("no-argument-info")) USE(clGetKernelArgInfo, withhold_argument_info)
    YOKE_VENDOR_FUNCTIONS(PASS_ON)
    return nullptr;
}

/// Only an ICD's platform starts with a table.
cl_icd_dispatch* platform_table = nullptr;

cl_int get_platforms(cl_uint, cl_platform_id* platforms, cl_uint* count) {
    if (platforms) note("opens");
    if (platforms) *platforms = reinterpret_cast<cl_platform_id>(&platform_table);
    if (count) *count = 1;
    return CL_SUCCESS;
}

bool is_enabled = false;

}  // namespace

// Each library's version script picks its exports from these.
#pragma GCC visibility push(default)
extern "C" {

void* clGetExtensionFunctionAddress(const char* wanted) {
    static cl_icd_dispatch table{};
#define FILL(function) table.function = reinterpret_cast<decltype(table.function)>(find(#function));
    YOKE_VENDOR_FUNCTIONS(FILL)
    platform_table = &table;
    return std::string(wanted) == "clIcdGetPlatformIDsKHR" ? find("clGetPlatformIDs") : nullptr;
}

void enableOpenCL() {
    is_enabled = true;
}

void* loadOpenCLPointer(const char* wanted) {
    return is_enabled ? find(wanted) : nullptr;
}

// dlsym calls such a symbol's resolver, and returns its result.
using AnyFunction = void (*)();
#define EXPORT(function)                                       \
    AnyFunction resolve_##function() {                         \
        return reinterpret_cast<AnyFunction>(find(#function)); \
    }                                                          \
    void exported_##function() __asm__(#function) __attribute__((ifunc("resolve_" #function)));
EXPORT(clGetPlatformIDs)
YOKE_VENDOR_FUNCTIONS(EXPORT)
}
#pragma GCC visibility pop
