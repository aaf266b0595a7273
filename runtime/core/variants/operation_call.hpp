#pragma once

#include <array>
#include <vector>

#include "include/yoke/variants.h"
#include "runtime/support/small_vector.hpp"
#include "scheduler/split.hpp"

namespace yoke::runtime {

/// A valid `cl_call_yoke`, without its buffers, in storage of our own.
struct OperationCall {
    struct Extent {
        std::uint64_t count = 1;
        std::int64_t stride_bytes = 0;
        std::uint32_t axis = CL_NO_AXIS_YOKE;
        std::uint64_t per_tile = 0;
        SmallVector<std::uint64_t, 2> bounds;
    };

    struct Access {
        std::uint32_t operand = 0;
        std::uint32_t mode = CL_ACCESS_READ_YOKE;
        std::uint64_t offset_bytes = 0;
        std::uint64_t element_bytes = 0;
        SmallVector<Extent, 3> extents;
    };

    struct Argument {
        std::uint32_t kind = CL_ARGUMENT_VALUE_YOKE;
        std::uint32_t index = 0;  ///< For a value, its offset in `values`.
        std::uint32_t value_bytes = 0;
    };

    struct Step {
        std::uint32_t kernel = 0;
        std::array<cl_group_count_yoke, 3> groups{};
        SmallVector<Argument, 8> arguments;
        std::uint64_t only_tile = 0;
    };

    struct Sequence {
        SmallVector<Step, 1> steps;
        SmallVector<cl_scratch_yoke, 2> scratch;
        scheduler::Triple max_tiles{};  ///< None is zero, or above the call's.
    };

    std::uint64_t work = 1;
    std::vector<Access> accesses;
    std::vector<Sequence> sequences;  ///< By variant.
    std::vector<std::byte> values;
    std::vector<scheduler::MemberWeight> partition;  ///< Counts of tiles. Empty if there is none.
    std::size_t partition_axis = 0;
};

/// A step's work-groups along one of its dimensions, for a box of that size.
inline std::uint64_t group_count(const cl_group_count_yoke& rule, const scheduler::Triple& tiles) {
    if (rule.axis == CL_NO_AXIS_YOKE) return rule.groups;
    return (tiles[rule.axis] * rule.groups + rule.tiles - 1) / rule.tiles;
}

}  // namespace yoke::runtime
