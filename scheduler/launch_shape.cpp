#include "scheduler/launch_shape.hpp"

#include <algorithm>

namespace yoke::scheduler {

GroupBox LaunchShape::all_groups() const {
    GroupBox box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.end[axis] = global_size[axis] / local_size[axis];
    }
    return box;
}

LaunchShape LaunchShape::part(const GroupBox& groups) const {
    LaunchShape shape = *this;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        shape.global_offset[axis] += groups.begin[axis] * local_size[axis];
        shape.global_size[axis] = groups.size()[axis] * local_size[axis];
    }
    return shape;
}

GroupBox LaunchShape::groups_of(const LaunchShape& part) const {
    GroupBox box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.begin[axis] = (part.global_offset[axis] - global_offset[axis]) / local_size[axis];
        box.end[axis] = box.begin[axis] + part.global_size[axis] / local_size[axis];
    }
    return box;
}

namespace {

constexpr std::uint64_t warp_items = 32;

std::uint64_t best_divisor(std::uint64_t size, std::uint64_t limit) {
    const std::uint64_t step = size % warp_items == 0 && limit >= warp_items ? warp_items : 1;
    std::uint64_t divisor = std::min(size, limit) / step * step;
    while (size % divisor != 0) divisor -= step;
    return divisor;
}

}  // namespace

Triple choose_local_size(const Triple& global_size, const Triple& axis_limits,
                         std::uint64_t item_limit) {
    Triple local{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        local[axis] = best_divisor(global_size[axis], std::min(axis_limits[axis], item_limit));
        item_limit /= local[axis];
    }
    return local;
}

}  // namespace yoke::scheduler
