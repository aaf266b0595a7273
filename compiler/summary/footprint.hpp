#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/summary/image.hpp"
#include "compiler/summary/kernel_summary.hpp"

namespace yoke::compiler {

/// The bytes `offset + i0 * steps[0].stride + i1 * steps[1].stride + ... + [0, length)`, for every
/// `ik` below `steps[k].count`. Strides rise, and each exceeds the extent of everything inside it,
/// so the pieces are apart and in order.
struct StridedRange {
    struct Step {
        std::uint64_t stride_bytes = 0;
        std::uint64_t count = 0;
    };
    std::uint64_t offset_bytes = 0;
    std::uint64_t length_bytes = 0;
    std::vector<Step> steps;
};

/// What a box of work-groups does through one pointer argument, in bytes from where it points. Each
/// list is a union, and lies inside the argument's buffer.
struct Footprint {
    std::vector<StridedRange> may_read;
    std::vector<StridedRange> may_write;
    std::vector<StridedRange> must_write;
    /// Some write's address could not be bounded, so `may_write` is the whole buffer.
    bool writes_unbounded = false;
};

struct ArgumentValue {
    std::span<const std::byte> bytes;     ///< Of a value or a sampler.
    std::uint64_t buffer_size_bytes = 0;  ///< Of a buffer or an image; 0 for a null pointer.
    ImageLayout image;
};

/// The work-groups `[first_group, end_group)` of a launch. Unused axes have one group of one item.
struct GroupRange {
    std::uint32_t dimensions = 1;
    std::array<std::uint64_t, 3> global_offset{0, 0, 0};
    std::array<std::uint64_t, 3> local_size{1, 1, 1};
    std::array<std::uint64_t, 3> whole_group_count{1, 1, 1};
    std::array<std::uint64_t, 3> first_group{0, 0, 0};
    std::array<std::uint64_t, 3> end_group{1, 1, 1};
};

/// Whether any launch could write through that argument.
bool may_write_through(const KernelSummary& summary, std::size_t argument);

/// One footprint for each argument; empty for those that are not buffers or images. The time taken
/// does not grow with the size of the launch.
std::vector<Footprint> evaluate_footprints(const KernelSummary& summary,
                                           std::span<const ArgumentValue> arguments,
                                           const GroupRange& groups);

}  // namespace yoke::compiler
