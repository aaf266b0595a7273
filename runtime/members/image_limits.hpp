#pragma once

#include "runtime/members/image_shape.hpp"

namespace yoke::runtime {

inline constexpr std::array<cl_mem_object_type, 6> image_types{
    CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE1D_ARRAY,
    CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,  CL_MEM_OBJECT_IMAGE3D};

/// What a device says of its images. All is zero if it has none.
struct ImageLimits {
    std::array<std::uint64_t, 2> max_2d{};
    scheduler::Triple max_3d{};
    std::uint64_t max_buffer_pixels = 0;
    std::uint64_t max_layers = 0;

    std::uint32_t max_read_arguments = 0;
    std::uint32_t max_write_arguments = 0;
    std::uint32_t max_read_write_arguments = 0;
    std::uint32_t max_samplers = 0;

    /// In pixels, for a 2D image over a buffer. Zero if the device cannot make one.
    std::uint32_t pitch_alignment = 0;
    std::uint32_t base_alignment = 0;

    bool has_images() const { return max_2d[0] > 0; }

    /// Along the axes of an ImageLayout.
    scheduler::Triple max_size(cl_mem_object_type type) const {
        switch (type) {
            case CL_MEM_OBJECT_IMAGE1D: return {max_2d[0], 1, 1};
            case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {max_buffer_pixels, 1, 1};
            case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {max_2d[0], max_layers, 1};
            case CL_MEM_OBJECT_IMAGE2D: return {max_2d[0], max_2d[1], 1};
            case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {max_2d[0], max_2d[1], max_layers};
            default: return max_3d;
        }
    }

    bool allows(cl_mem_object_type type, const scheduler::Triple& size) const {
        const scheduler::Triple most = max_size(type);
        return size[0] <= most[0] && size[1] <= most[1] && size[2] <= most[2];
    }
};

}  // namespace yoke::runtime
