#pragma once

#include <functional>
#include <yoke/blas/views.hpp>

namespace yoke::blas {

/// Members of the device that perform alike, and so get the same kernels. A device that is not
/// Yoke's is its own one member.
struct Member {
    /// Like clGetDeviceInfo, bound to the member.
    using Query = std::function<cl_int(cl_device_info, std::size_t, void*, std::size_t*)>;

    Member() = default;
    Member(const Query& query, bool is_yokes);

    /// The largest power of two up to `wanted` that a work-group may have.
    Index group_size(Index wanted) const;

    std::uint64_t mask = 1;  ///< A bit for each.
    std::string name;
    std::string identity;
    bool is_lead = true;
    bool is_cpu = false;
    bool is_engine = false;
    bool has_double = false;
    Index nvidia = 0;  ///< Ten times the compute capability, or 0 for other makes.
    Index units = 1;
    Index vector_bytes = 16;
    Index max_group_items = 1;
    Index local_bytes = 0;
    Index max_buffer_bytes = 0;
    double fixed_weight = -1;  ///< Negative unless the policy fixes the shares.
    double slowdown = 1;
};

/// Empty if there is no answer.
std::string text_of(const Member::Query& query, cl_device_info name);

bool has_extension(const Member::Query& query, const std::string& name);

}  // namespace yoke::blas
