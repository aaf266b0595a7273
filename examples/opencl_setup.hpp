// The usual OpenCL boilerplate, shared by the examples. Any failed call ends the program.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void require_success(cl_int status, const char* call) {
    if (status == CL_SUCCESS) return;
    std::fprintf(stderr, "%s failed with error %d\n", call, status);
    std::exit(EXIT_FAILURE);
}

/// One kernel on the first platform's first device, with a queue and the buffers made for it.
class Setup {
public:
    /// Prints the device's name.
    Setup(const char* source, const char* kernel_name) {
        cl_platform_id platform = nullptr;
        require_success(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
        cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr);
        require_success(status, "clGetDeviceIDs");
        std::array<char, 1024> name{};
        status = clGetDeviceInfo(device_, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
        require_success(status, "clGetDeviceInfo");
        std::printf("Device: %s\n", name.data());

        context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
        require_success(status, "clCreateContext");
        queue_ = clCreateCommandQueue(context_, device_, 0, &status);
        require_success(status, "clCreateCommandQueue");
        build(source);
        kernel_ = clCreateKernel(program_, kernel_name, &status);
        require_success(status, "clCreateKernel");
    }

    ~Setup() {
        for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
        clReleaseKernel(kernel_);
        clReleaseProgram(program_);
        clReleaseCommandQueue(queue_);
        clReleaseContext(context_);
    }

    Setup(const Setup&) = delete;
    Setup& operator=(const Setup&) = delete;

    /// A buffer that starts as a copy of `values`.
    template <class T>
    cl_mem upload(const std::vector<T>& values) {
        const size_t size_bytes = values.size() * sizeof(T);
        cl_mem buffer = allocate(size_bytes);
        require_success(clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, 0, size_bytes, values.data(),
                                             0, nullptr, nullptr),
                        "clEnqueueWriteBuffer");
        return buffer;
    }

    cl_mem allocate(size_t size_bytes) {
        cl_int status = CL_SUCCESS;
        cl_mem buffer = clCreateBuffer(context_, CL_MEM_READ_WRITE, size_bytes, nullptr, &status);
        require_success(status, "clCreateBuffer");
        return buffers_.emplace_back(buffer);
    }

    void launch(const std::vector<size_t>& global, const std::vector<size_t>& local,
                auto... arguments) {
        cl_uint index = 0;
        (require_success(clSetKernelArg(kernel_, index++, sizeof arguments, &arguments),
                         "clSetKernelArg"),
         ...);
        require_success(clEnqueueNDRangeKernel(queue_, kernel_, global.size(), nullptr,
                                               global.data(), local.data(), 0, nullptr, nullptr),
                        "clEnqueueNDRangeKernel");
    }

    template <class T>
    std::vector<T> download(cl_mem buffer, size_t count) {
        std::vector<T> values(count);
        require_success(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, count * sizeof(T),
                                            values.data(), 0, nullptr, nullptr),
                        "clEnqueueReadBuffer");
        return values;
    }

private:
    void build(const char* source) {
        cl_int status = CL_SUCCESS;
        program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, &status);
        require_success(status, "clCreateProgramWithSource");
        status = clBuildProgram(program_, 1, &device_, "", nullptr, nullptr);
        if (status == CL_BUILD_PROGRAM_FAILURE) {
            std::vector<char> log(65536);
            clGetProgramBuildInfo(program_, device_, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                                  nullptr);
            std::fprintf(stderr, "%s\n", log.data());
        }
        require_success(status, "clBuildProgram");
    }

    cl_device_id device_ = nullptr;
    cl_context context_ = nullptr;
    cl_command_queue queue_ = nullptr;
    cl_program program_ = nullptr;
    cl_kernel kernel_ = nullptr;
    std::vector<cl_mem> buffers_;
};

/// Prints the verdict and returns the program's exit status.
inline int report(size_t wrong, size_t checked) {
    if (wrong != 0) {
        std::printf("WRONG: %zu of %zu values differ from the host's.\n", wrong, checked);
        return EXIT_FAILURE;
    }
    std::printf("Right: all %zu values checked agree with the host's.\n", checked);
    return EXIT_SUCCESS;
}
