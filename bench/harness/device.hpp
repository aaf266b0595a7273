#pragma once

#include <CL/cl.h>

#include <map>
#include <memory>
#include <string>
#include <type_traits>

namespace yoke::bench {

/// Throws, naming `call`, unless `status` is CL_SUCCESS.
void require_success(cl_int status, const char* call);

template <auto release>
struct Releaser {
    void operator()(auto* handle) const { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using OwnedBuffer = Owned<cl_mem, clReleaseMemObject>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;

void set_argument(cl_kernel kernel, cl_uint index, const auto& value) {
    require_success(clSetKernelArg(kernel, index, sizeof value, &value), "clSetKernelArg");
}

/// The first platform's first device, with one in-order queue. Every failure throws.
class Device {
public:
    Device();

    std::string platform_name() const;
    std::string name() const;
    cl_command_queue queue() const { return queue_.get(); }

    OwnedQueue make_queue() const;
    OwnedBuffer make_buffer(cl_mem_flags flags, size_t size_bytes, void* host = nullptr) const;
    /// `source` must outlive the device. It is built on first use.
    OwnedKernel make_kernel(const char* source, const char* name);

private:
    using OwnedProgram = Owned<cl_program, clReleaseProgram>;

    OwnedProgram build(const char* source) const;

    cl_platform_id platform_ = nullptr;
    cl_device_id device_ = nullptr;
    Owned<cl_context, clReleaseContext> context_;
    OwnedQueue queue_;
    std::map<const char*, OwnedProgram> programs_;
};

}  // namespace yoke::bench
