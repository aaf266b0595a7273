#include <tuple>

#include "runtime/api/boundary.hpp"
#include "runtime/core/context.hpp"

// Entry points of features that the device does not have. Slots that return a code and are not
// named here answer CL_INVALID_OPERATION.
namespace yoke::runtime::api {
namespace {

template <cl_int code, class Result, class... Arguments>
Result CL_API_CALL refuse_call(Arguments... arguments) noexcept {
    const cl_int logged = guarded([] { refuse(code, "the device does not have this feature"); });
    if constexpr (std::is_same_v<Result, cl_int>) {
        ((void)arguments, ...);
        return logged;
    } else {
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

cl_int CL_API_CALL get_image_formats(cl_context context, cl_mem_flags, cl_mem_object_type,
                                     cl_uint capacity, cl_image_format* formats,
                                     cl_uint* count_out) noexcept {
    return guarded([&] {
        resolve<Context>(context);
        require(capacity > 0 || !formats, CL_INVALID_VALUE, "there is no room for the formats");
        if (count_out) *count_out = 0;
    });
}

}  // namespace

void install_absent(cl_icd_dispatch& table) {
    table.clGetSupportedImageFormats = get_image_formats;
    refuse_with(table.clCreateImage);
    refuse_with(table.clCreateImage2D);
    refuse_with(table.clCreateImage3D);
    refuse_with(table.clCreateImageWithProperties);
    refuse_with(table.clEnqueueMapImage);
    refuse_with<CL_INVALID_MEM_OBJECT>(table.clGetImageInfo);

    refuse_with(table.clCreateSampler);
    refuse_with(table.clCreateSamplerWithProperties);
    refuse_with<CL_INVALID_SAMPLER>(table.clRetainSampler);
    refuse_with<CL_INVALID_SAMPLER>(table.clReleaseSampler);
    refuse_with<CL_INVALID_SAMPLER>(table.clGetSamplerInfo);

    refuse_with(table.clCreatePipe);
    refuse_with<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
    refuse_with(table.clSVMAlloc);
    refuse_with<CL_INVALID_VALUE>(table.clCreateSubDevices);

    refuse_with(table.clCreateProgramWithIL);
    refuse_with<CL_INVALID_VALUE>(table.clCreateProgramWithBuiltInKernels);
    refuse_with<CL_LINKER_NOT_AVAILABLE>(table.clLinkProgram);

    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture2D);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture3D);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateFromGLRenderbuffer);
    refuse_with<CL_INVALID_CONTEXT>(table.clCreateEventFromGLsyncKHR);
    refuse_with(table.clCreateFromEGLImageKHR);
    refuse_with(table.clCreateEventFromEGLSyncKHR);
}

}  // namespace yoke::runtime::api
