#include "runtime/core/variants/declared_footprints.hpp"

#include <algorithm>
#include <utility>

#include "scheduler/window.hpp"

namespace yoke::runtime {
namespace {

using compiler::StridedRange;
using scheduler::GroupBox;
using scheduler::Range;

/// The indices that some tiles touch. They are exact unless a table of bounds leaves gaps.
Range indices_of(const OperationCall::Extent& extent, const GroupBox& tiles, bool& is_exact) {
    if (extent.axis == CL_NO_AXIS_YOKE) return {0, extent.count};
    const Range along{tiles.begin[extent.axis], tiles.end[extent.axis]};
    if (extent.bounds.empty()) {
        return {std::min(along.begin * extent.per_tile, extent.count),
                std::min(along.end * extent.per_tile, extent.count)};
    }
    Range all;
    for (std::uint64_t tile = along.begin; tile < along.end; ++tile) {
        const Range own{extent.bounds[2 * tile], extent.bounds[2 * tile + 1]};
        if (own.empty()) continue;
        is_exact &= all.empty() || (own.begin <= all.end && all.begin <= own.end);
        all = all.empty() ? own : hull(all, own);
    }
    return all;
}

/// Nothing if the tiles touch none of it. Dimensions that interleave are widened.
std::optional<StridedRange> bytes_of(const OperationCall::Access& access, const GroupBox& tiles,
                                     bool& is_exact) {
    StridedRange bytes{access.offset_bytes, access.element_bytes};
    SmallVector<StridedRange::Step, 3> steps;
    std::array<bool, CL_NO_AXIS_YOKE + 1> is_used{};
    for (const OperationCall::Extent& extent : access.extents) {
        const Range indices = indices_of(extent, tiles, is_exact);
        if (indices.empty()) return std::nullopt;
        // Two dimensions on one axis make a diagonal, of which this is the enclosing box.
        is_exact &= !std::exchange(is_used[extent.axis], true) || extent.axis == CL_NO_AXIS_YOKE;
        const std::uint64_t lowest = extent.stride_bytes < 0 ? indices.end - 1 : indices.begin;
        bytes.offset_bytes += lowest * extent.stride_bytes;
        if (indices.size() > 1 && extent.stride_bytes != 0)
            steps.push_back(
                {static_cast<std::uint64_t>(std::abs(extent.stride_bytes)), indices.size()});
    }
    std::ranges::sort(steps, {}, &StridedRange::Step::stride_bytes);
    std::uint64_t span_bytes = bytes.length_bytes;
    for (const StridedRange::Step& step : steps) {
        const bool is_apart = step.stride_bytes > span_bytes ||
                              (step.stride_bytes == span_bytes && !bytes.steps.empty());
        span_bytes += (step.count - 1) * step.stride_bytes;
        if (is_apart) {
            bytes.steps.push_back(step);
            continue;
        }
        is_exact &= bytes.steps.empty();
        bytes = {bytes.offset_bytes, span_bytes};
    }
    return bytes;
}

}  // namespace

std::vector<compiler::Footprint> declared_footprints(const OperationCall& call,
                                                     std::size_t operand_count,
                                                     const GroupBox& tiles) {
    std::vector<compiler::Footprint> footprints(operand_count);
    for (const OperationCall::Access& access : call.accesses) {
        bool is_exact = true;
        const std::optional<StridedRange> bytes = bytes_of(access, tiles, is_exact);
        if (!bytes) continue;
        compiler::Footprint& footprint = footprints[access.operand];
        if (access.mode != CL_ACCESS_OVERWRITE_YOKE) {
            footprint.may_read.push_back(*bytes);
            footprint.known_read.push_back(*bytes);
        }
        if (access.mode == CL_ACCESS_READ_YOKE) continue;
        footprint.may_write.push_back(*bytes);
        footprint.known_write.push_back(*bytes);
        if (access.mode == CL_ACCESS_OVERWRITE_YOKE && is_exact)
            footprint.must_write.push_back(*bytes);
        footprint.store_unit_bytes = footprint.store_cell_bytes = 1;
    }
    return footprints;
}

bool leaves_alone(const OperationCall& call, std::size_t operand, const GroupBox& tiles) {
    return !call.partition.empty() &&
           std::ranges::none_of(call.accesses, [&](const OperationCall::Access& access) {
               bool is_exact = true;
               return access.operand == operand && bytes_of(access, tiles, is_exact);
           });
}

GroupBox partition_tiles(const OperationCall& call, const GroupBox& all_tiles,
                         scheduler::MemberId member) {
    Range own;
    for (const scheduler::MemberWeight& part : call.partition) {
        own = {own.end, own.end + static_cast<std::uint64_t>(part.weight)};
        if (part.member == member) return slabs_of(all_tiles, call.partition_axis, own);
    }
    return all_tiles;
}

void append_accesses(std::string& key, const OperationCall& call) {
    const auto append = [&key](std::span<const std::uint64_t> words) {
        key.append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    };
    append(std::array{call.accesses.size()});
    for (const OperationCall::Access& access : call.accesses) {
        append(std::array<std::uint64_t, 5>{access.operand, access.mode, access.offset_bytes,
                                            access.element_bytes, access.extents.size()});
        for (const OperationCall::Extent& extent : access.extents) {
            append(std::array<std::uint64_t, 5>{
                extent.count, static_cast<std::uint64_t>(extent.stride_bytes), extent.axis,
                extent.per_tile, extent.bounds.size()});
            append(extent.bounds);
        }
    }
}

}  // namespace yoke::runtime
