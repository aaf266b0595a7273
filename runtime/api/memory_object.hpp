#pragma once

#include "runtime/api/boundary.hpp"
#include "runtime/core/image.hpp"

/// What the entry points of buffers and images have in common. Checks throw ApiError.
namespace yoke::runtime::api {

inline constexpr cl_mem_flags kernel_access =
    CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
inline constexpr cl_mem_flags host_access =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags host_pointer_use =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A buffer or an image.
inline Buffer& resolve_memory(cl_mem handle) {
    return find_object(handle, Image::kind) ? resolve<Image>(handle) : resolve<Buffer>(handle);
}

void check_flags(cl_mem_flags flags,
                 cl_mem_flags allowed = kernel_access | host_access | host_pointer_use);
void check_host_pointer(cl_mem_flags flags, const void* host_pointer);

/// As CL_MEM_PROPERTIES returns them.
std::vector<cl_mem_properties> checked_properties(const cl_mem_properties* properties);

/// An object made from another may narrow its access, and takes what it does not state.
cl_mem_flags inherit_flags(cl_mem_flags flags, cl_mem_flags parent);

inline void check_has_images(const Context& context) {
    require(context.machine().image_limits.has_images(), CL_INVALID_OPERATION,
            "the device has no images");
}

}  // namespace yoke::runtime::api
