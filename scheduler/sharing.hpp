#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "scheduler/region.hpp"

namespace yoke::scheduler {

/// How several copies of some bytes, which started equal, become one again.
enum class MergeRule : std::uint8_t {
    any_store,   ///< Each cell takes the value of one copy that changed it.
    lone_store,  ///< The same, but it is a conflict if two copies changed one cell.
    lone_copy,   ///< It is a conflict if two copies changed any bytes that have this rule.
    // Copies start at the operation's identity instead, and are combined by it.
    add,
    signed_min,
    unsigned_min,
    signed_max,
    unsigned_max,
    bit_and,
    bit_or,
    bit_xor,
};

constexpr bool is_combination(MergeRule rule) {
    return rule >= MergeRule::add;
}

constexpr bool may_conflict(MergeRule rule) {
    return rule == MergeRule::lone_store || rule == MergeRule::lone_copy;
}

/// What atomics of one kind may touch. Those whose order matters have the rule `lone_copy`.
struct AtomicRegion {
    MergeRule rule = MergeRule::lone_copy;
    std::uint64_t width_bytes = 4;
    Region region;
};

/// What some work-groups do to one buffer, through all the arguments that point into it.
struct BufferFootprint {
    // Without atomics.
    Region may_read;
    Region may_write;
    Region must_write;
    /// The parts whose addresses do not depend on data.
    Region known_read;
    Region known_write;
    std::vector<AtomicRegion> atomics;

    /// Stores are made of whole units, and none crosses a cell. Zeros if nothing is stored.
    std::uint64_t store_unit_bytes = 0;
    std::uint64_t store_cell_bytes = 0;
    std::uint64_t size_bytes = std::numeric_limits<std::uint64_t>::max();
    bool can_merge = true;

    Region all_written() const;
};

/// Bytes that several shares may change, or whose changing must be noticed.
struct Merge {
    std::size_t buffer = 0;
    Region region;  ///< Of whole cells, but for one that the buffer's end cuts.
    MergeRule rule = MergeRule::any_store;
    std::uint64_t cell_bytes = 1;
    std::uint64_t shares = 0;  ///< A bit for each that may write all of the region.

    bool involves(std::size_t share) const { return (shares >> share & 1) != 0; }
    bool operator==(const Merge&) const = default;
};

/// What it takes for shares to run on separate copies of their buffers.
struct Sharing {
    std::string obstacle;  ///< Why they cannot, if so.
    std::vector<Merge> merges;
    /// One may touch bytes that another writes, so all must have their data before any starts.
    bool interact = false;

    /// A conflict is possible, after which the launch must run again, whole.
    bool is_speculative() const;
};

/// Takes each share's footprints, in the order of `buffer_names`, which are for the obstacle.
Sharing judge_sharing(std::span<const std::vector<BufferFootprint>> shares,
                      std::span<const std::string> buffer_names);

}  // namespace yoke::scheduler
