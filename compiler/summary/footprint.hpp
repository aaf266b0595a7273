#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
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

/// All but the last have unused results, and give the same in any order.
enum class AtomicOperation : std::uint8_t {
    add,  ///< Also `sub`, `inc` and `dec`.
    signed_min,
    unsigned_min,
    signed_max,
    unsigned_max,
    bit_and,
    bit_or,
    bit_xor,
    ordered,  ///< Its result is used, or it exchanges.
};

/// The bytes that atomics of one kind may touch.
struct AtomicFootprint {
    AtomicOperation operation = AtomicOperation::ordered;
    std::uint32_t width_bytes = 4;
    std::vector<StridedRange> ranges;
};

/// What a box of work-groups does through one pointer argument, in bytes from where it points. Each
/// list is a union, and lies inside the argument's buffer. Atomics are in `atomics` alone.
struct Footprint {
    std::vector<StridedRange> may_read;
    std::vector<StridedRange> may_write;
    std::vector<StridedRange> must_write;
    /// Some write's address could not be bounded, so `may_write` is the whole buffer.
    bool writes_unbounded = false;

    /// The parts of the *may* sets whose addresses follow from ids and arguments alone.
    std::vector<StridedRange> known_read;
    std::vector<StridedRange> known_write;
    std::vector<AtomicFootprint> atomics;

    /// Every store's size and offset are multiples of this. Zero if there is no store.
    std::uint64_t store_unit_bytes = 0;
    /// The least common multiple of the stores' own units. Each stored scalar or aligned vector
    /// lies within one such cell.
    std::uint64_t store_cell_bytes = 0;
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

/// The least and greatest of some integers in a buffer, in their own signedness.
struct IndexBounds {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
};

/// Integers of a buffer that the launch does not write, at multiples of their width.
struct IndexQuery {
    std::uint32_t argument = 0;
    std::uint64_t begin_bytes = 0;
    std::uint64_t end_bytes = 0;
    std::uint32_t width_bytes = 4;
    bool is_signed = false;  ///< The bounds are then sign-extended.
};

/// Answers with what the buffer holds as the launch starts, or with nothing.
using IndexReader = std::function<std::optional<IndexBounds>(const IndexQuery&)>;

/// Whether any launch could write through that argument.
bool may_write_through(const KernelSummary& summary, std::size_t argument);

/// One footprint for each argument; empty for those that are not buffers or images. The time taken
/// does not grow with the size of the launch. With a reader, addresses that come from an index
/// array are bounded by its contents.
std::vector<Footprint> evaluate_footprints(const KernelSummary& summary,
                                           std::span<const ArgumentValue> arguments,
                                           const GroupRange& groups,
                                           const IndexReader& read_indices = {});

}  // namespace yoke::compiler
