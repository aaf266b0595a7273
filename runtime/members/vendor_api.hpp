#pragma once

#include <CL/cl.h>

#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"

/// The functions that a driver must have. All are in OpenCL 1.1.
#define YOKE_REQUIRED_FUNCTIONS(X) \
    X(clGetPlatformInfo)           \
    X(clGetDeviceIDs)              \
    X(clGetDeviceInfo)             \
    X(clCreateContext)             \
    X(clCreateCommandQueue)        \
    X(clReleaseCommandQueue)       \
    X(clCreateBuffer)              \
    X(clCreateSubBuffer)           \
    X(clGetSupportedImageFormats)  \
    X(clCreateSampler)             \
    X(clReleaseMemObject)          \
    X(clCreateProgramWithSource)   \
    X(clCreateProgramWithBinary)   \
    X(clBuildProgram)              \
    X(clGetProgramBuildInfo)       \
    X(clReleaseProgram)            \
    X(clCreateKernel)              \
    X(clSetKernelArg)              \
    X(clGetKernelWorkGroupInfo)    \
    X(clReleaseKernel)             \
    X(clWaitForEvents)             \
    X(clGetEventInfo)              \
    X(clGetEventProfilingInfo)     \
    X(clSetEventCallback)          \
    X(clReleaseEvent)              \
    X(clFlush)                     \
    X(clFinish)                    \
    X(clEnqueueReadBuffer)         \
    X(clEnqueueWriteBuffer)        \
    X(clEnqueueCopyBuffer)         \
    X(clEnqueueReadBufferRect)     \
    X(clEnqueueWriteBufferRect)    \
    X(clEnqueueCopyBufferRect)     \
    X(clEnqueueReadImage)          \
    X(clEnqueueWriteImage)         \
    X(clEnqueueCopyImage)          \
    X(clEnqueueCopyImageToBuffer)  \
    X(clEnqueueCopyBufferToImage)  \
    X(clEnqueueNDRangeKernel)

/// Null for an OpenCL 1.1 device.
#define YOKE_1_2_FUNCTIONS(X)      \
    X(clCreateImage)               \
    X(clEnqueueFillBuffer)         \
    X(clEnqueueFillImage)          \
    X(clEnqueueMarkerWithWaitList) \
    X(clGetKernelArgInfo)

/// For keeping binaries, and for builds without Yoke's compiler.
#define YOKE_OPTIONAL_FUNCTIONS(X) \
    X(clGetProgramInfo)            \
    X(clCreateKernelsInProgram)    \
    X(clGetKernelInfo)

/// Every driver function that Yoke calls.
#define YOKE_VENDOR_FUNCTIONS(X) \
    YOKE_REQUIRED_FUNCTIONS(X) YOKE_1_2_FUNCTIONS(X) YOKE_OPTIONAL_FUNCTIONS(X)

namespace yoke::runtime {

/// One vendor platform's entry points. Calls through it cannot loop back into Yoke.
struct VendorApi {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define YOKE_DECLARE_SLOT(function) decltype(&::function) function = nullptr;
    YOKE_VENDOR_FUNCTIONS(YOKE_DECLARE_SLOT)
#undef YOKE_DECLARE_SLOT
};

[[noreturn]] void throw_vendor_error(cl_int code, const char* call);

inline void check_vendor(cl_int code, const char* call) {
    if (code != CL_SUCCESS) [[unlikely]] {
        throw_vendor_error(code, call);
    }
}

/// Owns one reference to a vendor's object.
template <class Handle>
class VendorHandle {
public:
    using Release = cl_int(CL_API_CALL*)(Handle);

    VendorHandle(Handle handle, Release release) : handle_(handle), release_(release) {}
    VendorHandle(VendorHandle&& other) noexcept
        : handle_(std::exchange(other.handle_, nullptr)), release_(other.release_) {}
    VendorHandle& operator=(VendorHandle&&) = delete;
    ~VendorHandle() {
        if (handle_ && !drivers_are_going()) release_(handle_);
    }

    Handle get() const { return handle_; }

private:
    Handle handle_;
    Release release_;
};

using VendorEvent = VendorHandle<cl_event>;

/// The answer of a clGet*Info function; empty if the driver refuses.
std::vector<std::byte> query_bytes(auto get_info, auto... subject) {
    std::size_t size = 0;
    if (get_info(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
    std::vector<std::byte> bytes(size);
    if (get_info(subject..., size, bytes.data(), nullptr) != CL_SUCCESS) return {};
    return bytes;
}

std::string query_text(auto get_info, auto... subject) {
    const std::vector<std::byte> bytes = query_bytes(get_info, subject...);
    if (bytes.empty()) return {};
    const auto* text = reinterpret_cast<const char*>(bytes.data());
    return {text, strnlen(text, bytes.size())};
}

/// Zero if the driver refuses.
template <class Value>
Value query_value(auto get_info, auto... subject) {
    Value value{};
    const cl_int code = get_info(subject..., sizeof value, &value, nullptr);
    return code == CL_SUCCESS ? value : Value{};
}

}  // namespace yoke::runtime
