#include <tuple>

#include "runtime/api/boundary.hpp"
#include "runtime/core/kernel.hpp"
#include "runtime/core/queue.hpp"

// Entry points of features that the device does not have. Slots that return a code and are not
// named here answer CL_INVALID_OPERATION.
namespace yoke::runtime::api {
namespace {

// The first argument's own error comes first, and it says whose callback to call.
void check_handle(cl_device_id device) {
    check_device(device);
}
void check_handle(cl_context context) {
    resolve<Context>(context);
}
void check_handle(cl_command_queue queue) {
    resolve<Queue>(queue);
}
void check_handle(cl_program program) {
    resolve<Program>(program);
}
void check_handle(cl_kernel kernel) {
    resolve<Kernel>(kernel);
}
void check_handle(cl_mem memory) {
    resolve<Buffer>(memory);
}

template <cl_int code, class Result, class... Arguments>
Result CL_API_CALL refuse_call(Arguments... arguments) noexcept {
    const cl_int logged = guarded(
        [&] {
            check_handle(std::get<0>(std::tuple(arguments...)));
            refuse(code, "the device does not have this feature");
        },
        "optional_feature");
    if constexpr (std::is_same_v<Result, cl_int>) {
        return logged;
    } else if constexpr (!std::is_void_v<Result>) {
        const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
        if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
            if (last) *last = logged;
        }
        return nullptr;
    }
}

template <cl_int code = CL_INVALID_OPERATION, class Result, class... Arguments>
void refuse_with(Result(CL_API_CALL*& slot)(Arguments...)) {
    slot = refuse_call<code, Result, Arguments...>;
}

}  // namespace

void install_absent(cl_icd_dispatch& table) {
    refuse_with(table.clCreatePipe);
    refuse_with<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);

    refuse_with(table.clSVMAlloc);
    refuse_with(table.clSVMFree);
    refuse_with(table.clEnqueueSVMFree);
    refuse_with(table.clEnqueueSVMMap);
    refuse_with(table.clEnqueueSVMMemcpy);
    refuse_with(table.clEnqueueSVMMemFill);
    refuse_with(table.clEnqueueSVMMigrateMem);
    refuse_with(table.clEnqueueSVMUnmap);
    refuse_with(table.clSetKernelArgSVMPointer);
    refuse_with(table.clSetKernelExecInfo);

    refuse_with<CL_INVALID_VALUE>(table.clCreateSubDevices);
    refuse_with(table.clSetDefaultDeviceCommandQueue);
    refuse_with(table.clEnqueueNativeKernel);
    refuse_with(table.clGetKernelSubGroupInfo);

    refuse_with(table.clCreateProgramWithIL);
    refuse_with<CL_INVALID_VALUE>(table.clCreateProgramWithBuiltInKernels);
    refuse_with(table.clSetProgramSpecializationConstant);
    refuse_with(table.clSetProgramReleaseCallback);

    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture2D);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture3D);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLRenderbuffer);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateEventFromGLsyncKHR);
    refuse_with<CL_INVALID_CONTEXT>(table.clEnqueueAcquireGLObjects);
    refuse_with<CL_INVALID_CONTEXT>(table.clEnqueueReleaseGLObjects);
    refuse_with<CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo);
    refuse_with<CL_INVALID_GL_OBJECT>(table.clGetGLTextureInfo);
    refuse_with(table.clCreateFromEGLImageKHR);
    refuse_with(table.clCreateEventFromEGLSyncKHR);
}

}  // namespace yoke::runtime::api
