#include "runtime/core/strided_region.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::runtime {
namespace {

using compiler::StridedRange;
using scheduler::Range;
using Steps = std::span<const StridedRange::Step>;

/// Cannot overflow, since the pieces lie apart within one buffer.
std::uint64_t piece_count(Steps steps) {
    std::uint64_t count = 1;
    for (const StridedRange::Step& step : steps) count *= step.count;
    return count;
}

void list_pieces(std::uint64_t offset, std::uint64_t length, Steps steps, std::vector<Range>& out) {
    if (steps.empty()) return out.push_back({offset, offset + length});
    for (std::uint64_t i = 0; i < steps.back().count; ++i) {
        list_pieces(offset + i * steps.back().stride_bytes, length, steps.first(steps.size() - 1),
                    out);
    }
}

scheduler::Region region_of(std::span<const StridedRange> ranges, std::uint64_t base_bytes,
                            bool may_widen) {
    std::vector<Range> pieces;
    for (const StridedRange& range : ranges) {
        const std::uint64_t allowance =
            std::max<std::uint64_t>(scheduler::max_listed_ranges / ranges.size(), 1);
        Steps steps = range.steps;
        std::uint64_t length = range.length_bytes;
        if (!may_widen && piece_count(steps) > allowance) continue;
        for (; piece_count(steps) > allowance; steps = steps.subspan(1)) {
            length += (steps.front().count - 1) * steps.front().stride_bytes;
        }
        list_pieces(base_bytes + range.offset_bytes, length, steps, pieces);
    }
    return scheduler::Region::from_ranges(std::move(pieces));
}

scheduler::MergeRule rule_for(compiler::AtomicOperation operation) {
    using compiler::AtomicOperation;
    using scheduler::MergeRule;
    switch (operation) {
        case AtomicOperation::add: return MergeRule::add;
        case AtomicOperation::signed_min: return MergeRule::signed_min;
        case AtomicOperation::unsigned_min: return MergeRule::unsigned_min;
        case AtomicOperation::signed_max: return MergeRule::signed_max;
        case AtomicOperation::unsigned_max: return MergeRule::unsigned_max;
        case AtomicOperation::bit_and: return MergeRule::bit_and;
        case AtomicOperation::bit_or: return MergeRule::bit_or;
        case AtomicOperation::bit_xor: return MergeRule::bit_xor;
        default: return MergeRule::lone_copy;
    }
}

}  // namespace

scheduler::Region region_covering(std::span<const StridedRange> ranges, std::uint64_t base_bytes) {
    return region_of(ranges, base_bytes, true);
}

scheduler::Region region_within(std::span<const StridedRange> ranges, std::uint64_t base_bytes) {
    return region_of(ranges, base_bytes, false);
}

void add_footprint(scheduler::BufferFootprint& all, const compiler::Footprint& part,
                   std::uint64_t base_bytes) {
    all.may_read = unite(all.may_read, region_covering(part.may_read, base_bytes));
    all.may_write = unite(all.may_write, region_covering(part.may_write, base_bytes));
    all.must_write = unite(all.must_write, region_within(part.must_write, base_bytes));
    all.known_read = unite(all.known_read, region_within(part.known_read, base_bytes));
    all.known_write = unite(all.known_write, region_within(part.known_write, base_bytes));
    for (const auto& [operation, width_bytes, ranges] : part.atomics) {
        all.atomics.push_back(
            {rule_for(operation), width_bytes, region_covering(ranges, base_bytes)});
    }
    if (part.store_unit_bytes == 0) return;
    // A sub-buffer's start suits every scalar and vector, but perhaps not a structure's size.
    all.store_unit_bytes =
        std::gcd(all.store_unit_bytes, std::gcd(part.store_unit_bytes, base_bytes));
    all.store_cell_bytes = std::lcm(std::max<std::uint64_t>(all.store_cell_bytes, 1),
                                    std::gcd(part.store_cell_bytes, base_bytes));
}

compiler::GroupRange group_range(const scheduler::LaunchShape& shape,
                                 const scheduler::GroupBox& groups) {
    return {shape.dimensions,       shape.global_offset, shape.local_size,
            shape.all_groups().end, groups.begin,        groups.end};
}

}  // namespace yoke::runtime
