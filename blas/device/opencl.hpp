#pragma once

#include <memory>
#include <yoke/blas/views.hpp>

namespace yoke::blas {

/// The routine's name is added as the error leaves the library.
[[noreturn]] inline void fail(cl_int code, const std::string& what) {
    throw Error(Error::Problem::opencl, "", "",
                what + " (OpenCL error " + std::to_string(code) + ")", code);
}

inline void check(cl_int code, const char* what) {
    if (code != CL_SUCCESS) fail(code, what);
}

struct Release {
    void operator()(cl_context context) const { clReleaseContext(context); }
    void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
    void operator()(cl_mem buffer) const { clReleaseMemObject(buffer); }
    void operator()(cl_program program) const { clReleaseProgram(program); }
    void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
    void operator()(cl_event event) const { clReleaseEvent(event); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// The answer of a clGet...Info function.
template <class Answer>
Answer ask(auto function, auto object, cl_uint name, const char* what) {
    Answer answer{};
    check(function(object, name, sizeof(Answer), &answer, nullptr), what);
    return answer;
}

/// In order.
inline Owned<cl_command_queue> make_queue(cl_context context, cl_device_id device) {
    cl_int code = CL_SUCCESS;
    Owned<cl_command_queue> queue(clCreateCommandQueue(context, device, 0, &code));
    check(code, "a queue cannot be made");
    return queue;
}

inline Owned<cl_mem> make_buffer(cl_context context, std::size_t size_bytes,
                                 const void* contents = nullptr) {
    cl_int code = CL_SUCCESS;
    Owned<cl_mem> buffer(clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, size_bytes,
                                        const_cast<void*>(contents), &code));
    check(code, "there is no room for a workspace");
    return buffer;
}

}  // namespace yoke::blas
