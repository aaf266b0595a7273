#pragma once

#include "algebra/planning/graph.hpp"

namespace yoke::algebra {

/// A reduction of up to so many elements is unrolled.
inline constexpr Index max_unrolled_length = 16;
/// One of up to so many may run inside another kernel's work-item.
inline constexpr Index max_inlined_length = 64;

/// A bit for each Axis.
using Axes = unsigned;

constexpr Axes only(Axis axis) {
    return 1U << axis;
}

/// The loads of one input at one place.
struct Access {
    VertexId input;
    Id row;
    Id column;
    Axes axes;  ///< Those that the place depends on.
};

/// What a vertex does, with estimates that take in the inputs that are likely to be fused into it.
struct Profile {
    std::vector<Access> accesses;
    Index instructions = 0;  ///< Its own.
    double operations = 1;   ///< For an element. A load is one.
    double source_bytes = 0;
    /// The bytes of stored matrices whose neighbours in memory lie along each Axis.
    std::array<double, 3> contiguous{};
    double loads = 1;  ///< For an element.
    /// Those of them that are the same for every row, and for every column.
    std::array<double, 2> shared_loads{};
};

std::vector<Profile> profile(const Graph& graph);

}  // namespace yoke::algebra
