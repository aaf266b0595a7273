#include "blas/classic/netlib/device/connection.hpp"

#include <algorithm>
#include <string_view>
#include <vector>
#include <yoke/blas/views.hpp>

namespace yoke::blas::netlib {
namespace {

bool is_yoke(cl_platform_id platform) {
    char name[256] = {};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, nullptr);
    return std::string_view(name) == "Yoke";
}

cl_device_id choose_device() {
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) count = 0;
    std::vector<cl_platform_id> platforms(count);
    if (count > 0) check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
    std::ranges::stable_partition(platforms, is_yoke);
    for (cl_platform_id platform : platforms) {
        cl_device_id device = nullptr;
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS) {
            return device;
        }
    }
    throw Error(Error::Problem::opencl, "netlib", "", "there is no OpenCL device",
                CL_DEVICE_NOT_FOUND);
}

}  // namespace

void check(cl_int status, const char* call) {
    if (status == CL_SUCCESS) return;
    throw Error(Error::Problem::opencl, "netlib", "",
                std::string(call) + " failed with " + std::to_string(status), status);
}

Connection connect() {
    cl_device_id device = choose_device();
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    if (status != CL_SUCCESS) clReleaseContext(context);
    check(status, "clCreateCommandQueue");
    return {context, queue};
}

}  // namespace yoke::blas::netlib
