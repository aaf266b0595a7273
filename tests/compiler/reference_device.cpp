#include "tests/compiler/reference_device.hpp"

#include <stdexcept>

namespace yoke::compiler {
namespace {

void check(cl_int status) {
    if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

template <class Handle>
Owned<Handle> create(cl_int (*release)(Handle), auto make, auto... arguments) {
    cl_int status = CL_SUCCESS;
    Owned<Handle> object(make(arguments..., &status), release);
    check(status);
    return object;
}

cl_device_id find_device(const std::string& platform_name) {
    std::array<cl_platform_id, 16> platforms{};
    check(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
    for (cl_platform_id platform : platforms) {
        if (platform == nullptr) break;
        std::string name(256, '\0');
        check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr));
        if (!name.starts_with(platform_name)) continue;
        cl_device_id device = nullptr;
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
        return device;
    }
    throw std::runtime_error("these tests need the platform " + platform_name);
}

}  // namespace

ReferenceProgram::ReferenceProgram(const std::string& source, const std::string& options,
                                   const std::string& platform)
    : device_(find_device(platform)),
      context_(create(clReleaseContext, clCreateContext, nullptr, 1, &device_, nullptr, nullptr)),
      queue_(create(clReleaseCommandQueue, clCreateCommandQueue, context_.get(), device_, 0)),
      program_(create(clReleaseProgram, clCreateProgramWithSource, context_.get(), 1,
                      std::array{source.c_str()}.data(), nullptr)) {
    if (clBuildProgram(program_.get(), 0, nullptr, options.c_str(), nullptr, nullptr) !=
        CL_SUCCESS) {
        std::string log(1 << 16, '\0');
        clGetProgramBuildInfo(program_.get(), device_, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                              nullptr);
        throw std::runtime_error(log);
    }
}

void ReferenceProgram::run(const std::string& kernel_name, const Launch& launch, Words& words,
                           const ShareArgument* share, Words* input) const {
    const std::size_t size = words.size() * sizeof(words[0]);
    const auto kernel =
        create(clReleaseKernel, clCreateKernel, program_.get(), kernel_name.c_str());
    const auto buffer = create(clReleaseMemObject, clCreateBuffer, context_.get(),
                               CL_MEM_COPY_HOST_PTR, size, words.data());
    cl_mem memory = buffer.get();
    check(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &memory));
    if (share != nullptr) check(clSetKernelArg(kernel.get(), 1, sizeof *share, share));
    Owned<cl_mem> input_buffer(nullptr, clReleaseMemObject);
    if (input != nullptr) {
        input_buffer =
            create(clReleaseMemObject, clCreateBuffer, context_.get(), CL_MEM_COPY_HOST_PTR,
                   input->size() * sizeof(words[0]), input->data());
        cl_mem source = input_buffer.get();
        check(clSetKernelArg(kernel.get(), share ? 2 : 1, sizeof(cl_mem), &source));
    }
    check(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), launch.dimensions,
                                 launch.offset.data(), launch.global_size.data(),
                                 launch.local_size.data(), 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue_.get(), memory, CL_TRUE, 0, size, words.data(), 0, nullptr,
                              nullptr));
}

}  // namespace yoke::compiler
