#pragma once

#include <CL/cl_icd.h>

#include <concepts>

#include "runtime/api/refusal.hpp"
#include "runtime/core/object.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"

/// What every entry point does: resolve handles, validate, delegate. Nothing changes until every
/// check has passed, and no exception crosses the C boundary.
namespace yoke::runtime::api {

cl_int guarded(std::invocable auto&& body,
               const char* entry_point = __builtin_FUNCTION()) noexcept {
    CurrentCall call;
    try {
        require(!is_forked_child(), CL_OUT_OF_RESOURCES, "OpenCL cannot be used after a fork");
        note_calling_thread();
        body();
        return CL_SUCCESS;
    } catch (...) {
        return call.report_refusal(entry_point);
    }
}

/// For entry points that return a pointer, and their code through `code_out`.
auto guarded(cl_int* code_out, std::invocable auto&& body,
             const char* entry_point = __builtin_FUNCTION()) noexcept {
    decltype(body()) result = nullptr;
    const cl_int code = guarded([&] { result = body(); }, entry_point);
    if (code_out) *code_out = code;
    return result;
}

template <class T>
T& resolve(typename T::ApiHandle handle, cl_int code = T::invalid_code) {
    Object* object = find_object(handle, T::kind);
    require(object, code, "a handle is null, released or of another type");
    CurrentCall::note_object<T>(handle);
    return static_cast<T&>(*object);
}

template <class T>
cl_int CL_API_CALL retain(typename T::ApiHandle handle) noexcept {
    return guarded([&] { resolve<T>(handle).retain(); });
}

template <class T>
cl_int CL_API_CALL release(typename T::ApiHandle handle) noexcept {
    return guarded([&] {
        require(resolve<T>(handle).release(), T::invalid_code, "it has been released already");
    });
}

cl_platform_id the_platform();
cl_device_id the_device();

inline void check_device(cl_device_id device) {
    require(device == the_device(), CL_INVALID_DEVICE, "the device is not Yoke's");
}

/// An optional list of devices, as the program functions take.
inline void check_devices(cl_uint count, const cl_device_id* devices) {
    require((count == 0) == (devices == nullptr), CL_INVALID_VALUE,
            "the device list and its length disagree");
    for (cl_uint i = 0; i < count; ++i) check_device(devices[i]);
}

/// Throws CL_INVALID_DEVICE_TYPE, or CL_DEVICE_NOT_FOUND if the device is not of that type.
void check_device_type(cl_device_type type);

/// Null unless `cl_yoke_variants` has a function of that name.
void* find_variants_function(std::string_view name);

// Each subject's file fills in its own slots.
void install_platform(cl_icd_dispatch& table);
void install_device(cl_icd_dispatch& table);
void install_context(cl_icd_dispatch& table);
void install_queue(cl_icd_dispatch& table);
void install_buffer(cl_icd_dispatch& table);
void install_image(cl_icd_dispatch& table);
void install_sampler(cl_icd_dispatch& table);
void install_memory_object(cl_icd_dispatch& table);
void install_image_transfer(cl_icd_dispatch& table);
void install_transfer(cl_icd_dispatch& table);
void install_map(cl_icd_dispatch& table);
void install_program(cl_icd_dispatch& table);
void install_build(cl_icd_dispatch& table);
void install_kernel(cl_icd_dispatch& table);
void install_launch(cl_icd_dispatch& table);
void install_event(cl_icd_dispatch& table);
void install_absent(cl_icd_dispatch& table);

}  // namespace yoke::runtime::api
