#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/members/image_limits.hpp"
#include "scheduler/launch_shape.hpp"

namespace yoke::runtime {

/// What a device says of itself.
struct DeviceProfile {
    std::string name;
    std::string platform_name;
    std::string library;
    std::string driver_version;
    /// Equal for a device that is discovered twice, and for members made from one device.
    std::string identity;

    bool is_engine = false;
    cl_device_type type = 0;
    std::uint32_t compute_units = 1;
    std::uint32_t clock_mhz = 1;
    double peak_rate = 1;  ///< Single-precision lanes times clock: a guess to rank devices by.

    std::uint64_t max_group_items = 1;
    scheduler::Triple max_local_size{1, 1, 1};
    std::uint64_t global_memory_bytes = 0;
    std::uint64_t max_allocation_bytes = 0;
    std::uint64_t local_memory_bytes = 0;
    std::uint64_t max_constant_bytes = 0;
    std::uint64_t alignment_bytes = 128;
    ImageLimits images;
    std::vector<std::string> extensions;

    /// PoCL before 7.0 aborts when one kernel runs twice at once, with and without a global offset.
    /// So such a member has one lane, and a kernel of its own where it has twins.
    bool kernels_must_not_overlap = false;

    /// PoCL-Remote gives a kernel the start of a sub-buffer's parent.
    bool ignores_sub_buffer_offsets = false;

    bool has_64_bit_integers = true;  ///< The embedded profile need not.
    bool has_host_memory = false;     ///< Its memory is part of the host's.
    bool is_remote = false;           ///< It is on another machine.
    /// Its caches and the host's agree, so its kernels may be able to work on host memory in place.
    bool is_coherent = false;

    bool is_cpu() const { return (type & ~CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU; }
    bool is_gpu() const { return (type & ~CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_GPU; }
    const char* type_name() const { return is_gpu() ? "gpu" : is_cpu() ? "cpu" : "other"; }
    bool has_extension(std::string_view extension) const {
        return std::ranges::find(extensions, extension) != extensions.end();
    }
};

}  // namespace yoke::runtime
