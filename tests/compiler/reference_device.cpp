#include "tests/compiler/reference_device.hpp"

#include <map>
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
    std::vector<KernelArgument> arguments{{std::as_writable_bytes(std::span(words)), true}};
    ShareArgument value = share ? *share : ShareArgument{};
    if (share != nullptr) arguments.push_back({std::as_writable_bytes(std::span(&value, 1))});
    if (input != nullptr) arguments.push_back({std::as_writable_bytes(std::span(*input)), true});
    run(kernel_name, launch, arguments);
}

void ReferenceProgram::run(const std::string& kernel_name, const Launch& launch,
                           std::span<const KernelArgument> arguments) const {
    const auto kernel =
        create(clReleaseKernel, clCreateKernel, program_.get(), kernel_name.c_str());
    std::map<std::byte*, Owned<cl_mem>> buffers;
    for (cl_uint index = 0; const auto& [bytes, is_buffer] : arguments) {
        cl_mem memory = nullptr;
        if (is_buffer && !bytes.empty()) {
            auto made = create(clReleaseMemObject, clCreateBuffer, context_.get(),
                               CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
            memory = buffers.emplace(bytes.data(), std::move(made)).first->second.get();
        }
        check(is_buffer ? clSetKernelArg(kernel.get(), index++, sizeof(cl_mem), &memory)
                        : clSetKernelArg(kernel.get(), index++, bytes.size(), bytes.data()));
    }
    check(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), launch.dimensions,
                                 launch.offset.data(), launch.global_size.data(),
                                 launch.local_size.data(), 0, nullptr, nullptr));
    for (const auto& [bytes, is_buffer] : arguments) {
        if (!is_buffer || bytes.empty()) continue;
        check(clEnqueueReadBuffer(queue_.get(), buffers.at(bytes.data()).get(), CL_TRUE, 0,
                                  bytes.size(), bytes.data(), 0, nullptr, nullptr));
    }
}

}  // namespace yoke::compiler
