#include "bench/harness/device.hpp"

#include <cstring>
#include <stdexcept>

namespace yoke::bench {
namespace {

std::string query_text(auto query, auto... subject) {
    size_t size = 0;
    require_success(query(subject..., 0, nullptr, &size), "an info query");
    std::string text(size, '\0');
    require_success(query(subject..., size, text.data(), nullptr), "an info query");
    text.resize(std::strlen(text.c_str()));
    return text;
}

}  // namespace

void require_success(cl_int status, const char* call) {
    if (status == CL_SUCCESS) return;
    throw std::runtime_error(std::string(call) + " failed with error " + std::to_string(status));
}

Device::Device() {
    cl_uint platforms = 0;
    if (clGetPlatformIDs(1, &platform_, &platforms) != CL_SUCCESS || platforms == 0) {
        throw std::runtime_error("the OpenCL loader found no platform");
    }
    cl_int status = clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr);
    require_success(status, "clGetDeviceIDs");
    context_.reset(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status));
    require_success(status, "clCreateContext");
    queue_ = make_queue();
}

OwnedQueue Device::make_queue() const {
    cl_int status = CL_SUCCESS;
    OwnedQueue queue(clCreateCommandQueue(context_.get(), device_, 0, &status));
    require_success(status, "clCreateCommandQueue");
    return queue;
}

std::string Device::platform_name() const {
    return query_text(clGetPlatformInfo, platform_, CL_PLATFORM_NAME);
}

std::string Device::name() const {
    return query_text(clGetDeviceInfo, device_, CL_DEVICE_NAME);
}

OwnedBuffer Device::make_buffer(cl_mem_flags flags, size_t size_bytes, void* host) const {
    cl_int status = CL_SUCCESS;
    OwnedBuffer buffer(clCreateBuffer(context_.get(), flags, size_bytes, host, &status));
    require_success(status, "clCreateBuffer");
    return buffer;
}

OwnedKernel Device::make_kernel(const char* source, const char* name) {
    OwnedProgram& program = programs_[source];
    if (!program) program = build(source);
    cl_int status = CL_SUCCESS;
    OwnedKernel kernel(clCreateKernel(program.get(), name, &status));
    require_success(status, "clCreateKernel");
    return kernel;
}

Device::OwnedProgram Device::build(const char* source) const {
    cl_int status = CL_SUCCESS;
    OwnedProgram program(clCreateProgramWithSource(context_.get(), 1, &source, nullptr, &status));
    require_success(status, "clCreateProgramWithSource");
    status = clBuildProgram(program.get(), 1, &device_, "", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        throw std::runtime_error("the build failed:\n" + query_text(clGetProgramBuildInfo,
                                                                    program.get(), device_,
                                                                    CL_PROGRAM_BUILD_LOG));
    }
    require_success(status, "clBuildProgram");
    return program;
}

}  // namespace yoke::bench
