#include <cstdio>
#include <yoke/blas.hpp>
#include <yoke/blas/untyped.hpp>

namespace blas = yoke::blas;

int main() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

    float x[] = {1, 2};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, nullptr);
    const blas::untyped::On on{queue, blas::Precision::f32};
    blas::untyped::scal(on, 3, {buffer, 2});
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, x, 0, nullptr, nullptr);
    try {
        blas::untyped::scal(on, 3, {buffer, 3});
    } catch (const blas::Error& error) {
        std::printf("%g %g %s\n", x[0], x[1], error.argument.c_str());
    }
}
