#pragma once

#include <array>
#include <cstdint>

namespace yoke::scheduler {

using Triple = std::array<std::uint64_t, 3>;

constexpr std::uint64_t volume(const Triple& size) {
    return size[0] * size[1] * size[2];
}

/// The work-groups `[begin, end)` along each axis.
struct GroupBox {
    Triple begin{0, 0, 0};
    Triple end{1, 1, 1};

    Triple size() const { return {end[0] - begin[0], end[1] - begin[1], end[2] - begin[2]}; }
    std::uint64_t group_count() const { return volume(size()); }
    bool operator==(const GroupBox&) const = default;
};

/// A launch's work-items. Unused axes have a size of one, and local sizes divide global ones.
struct LaunchShape {
    std::uint32_t dimensions = 1;
    Triple global_offset{0, 0, 0};
    Triple global_size{1, 1, 1};
    Triple local_size{1, 1, 1};

    GroupBox all_groups() const;

    /// The launch that runs only `groups`, with the same global ids.
    LaunchShape part(const GroupBox& groups) const;
    /// The reverse.
    GroupBox groups_of(const LaunchShape& part) const;

    bool operator==(const LaunchShape&) const = default;
};

/// A local size for a launch that gave none: as large as the limits allow, widest along the first
/// axis, and a whole number of warps where that is possible.
Triple choose_local_size(const Triple& global_size, const Triple& axis_limits,
                         std::uint64_t item_limit);

}  // namespace yoke::scheduler
