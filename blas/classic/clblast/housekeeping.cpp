// The routines that manage CLBlast's caches, workspace and tuning. This library does those itself.

#include <algorithm>
#include <string_view>

#include "blas/classic/clblast/boundary.hpp"

namespace yoke::blas::clblast {
namespace {

constexpr std::string_view clblast_kernels[] = {
    "Copy",        "GemmRoutine", "Invert",       "Pad",  "Padtranspose", "Transpose",
    "TrsvRoutine", "Xaxpy",       "Xconvgemm",    "Xdot", "Xgemm",        "XgemmDirect",
    "Xgemv",       "XgemvFast",   "XgemvFastRot", "Xger"};

void check_device(cl_device_id device) {
    size_t size = 0;
    require(device && clGetDeviceInfo(device, CL_DEVICE_NAME, 0, nullptr, &size) == CL_SUCCESS,
            static_cast<CLBlastStatusCode>(CL_INVALID_DEVICE), "device", "it is not a device");
}

CLBlastStatusCode tell_workspace(const Caller& caller, const Call& call, size_t* size_bytes) {
    return guarded(caller, [&](const On&) {
        checked(call);
        require(size_bytes != nullptr, CLBlastInvalidValue, "temp_buffer_size", "it is null");
        *size_bytes = 0;
    });
}

}  // namespace

#define TEMP_SIZE_UNNAMED                                                                  \
    YOKE_PRODUCT, size_t, size_t, size_t, size_t, size_t, size_t, cl_command_queue *queue, \
        size_t *size_bytes
#define TEMP_SIZE(name, T, unused)                                                                 \
    ROUTINE(name, TEMP_SIZE_UNNAMED) {                                                             \
        return tell_workspace({__func__, precision_of<T>, queue, nullptr}, {PRODUCT}, size_bytes); \
    }

YOKE_SDCZH(TEMP_SIZE, GemmTempBufferSize, )

extern "C" YOKE_CLBLAST_API CLBlastStatusCode CLBlastClearCache() {
    return guarded(__func__, [] { clear_cache(); });
}

extern "C" YOKE_CLBLAST_API CLBlastStatusCode CLBlastFillCache(cl_device_id device) {
    return guarded(__func__, [&] { check_device(device); });
}

extern "C" YOKE_CLBLAST_API CLBlastStatusCode CLBlastOverrideParameters(
    cl_device_id device, const char* kernel_name, CLBlastPrecision, size_t num_parameters,
    const char** parameters_names, const size_t* parameters_values) {
    return guarded(__func__, [&] {
        check_device(device);
        require(
            kernel_name && std::ranges::count(clblast_kernels, std::string_view(kernel_name)) > 0,
            CLBlastInvalidOverrideKernel, "kernel_name", "CLBlast has no such kernel");
        require(num_parameters > 0 && parameters_names && parameters_values,
                CLBlastMissingOverrideParameter, "parameters_names", "there are no parameters");
    });
}

}  // namespace yoke::blas::clblast
