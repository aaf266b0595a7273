#include "algebra/planning/mapping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "blas/device/precision.hpp"

namespace yoke::algebra {
namespace {

using blas::divided_up;
using blas::rounded_up;

constexpr Index max_parts = 4096;
constexpr Index warp = 32;
/// In a step. With more, the operands of several elements would not fit in registers.
constexpr double max_blocked_operations = 100;

Index power_up(Index count) {
    return std::bit_ceil<std::uint64_t>(count);
}

Index power_down(Index count) {
    return std::bit_floor<std::uint64_t>(std::max<Index>(count, 1));
}

Index extent(Shape shape, Axis axis) {
    return axis == row_axis ? shape.rows : shape.columns;
}

std::array<Index, 2> extents(Shape shape, const Mapping& mapping) {
    return {extent(shape, mapping.x_axis),
            extent(shape, mapping.x_axis == row_axis ? column_axis : row_axis)};
}

/// Groups of up to `items`, with up to `widest` of them along x.
Mapping grid(Shape shape, const Machine& machine, Index items, Index widest) {
    // A CPU's vectors do not wrap around to the next row.
    const Index min_width = machine.is_gpu ? 2 : std::min<Index>(8, shape.rows + 1);
    Mapping mapping{.x_axis = shape.columns >= min_width ? column_axis : row_axis};
    const auto [width, height] = extents(shape, mapping);
    items = std::min(items, machine.max_group_items);
    mapping.group[0] = std::min({power_up(width), widest, items});
    mapping.group[1] = std::min(power_up(height), items / mapping.group[0]);
    return mapping;
}

Index group_count(Shape shape, const Mapping& mapping) {
    const auto [width, height] = extents(shape, mapping);
    return divided_up(width, mapping.group[0] * mapping.block[0]) *
           divided_up(height, mapping.group[1] * mapping.block[1]);
}

/// Cuts the reduction until there are enough groups, or parts would be under `least` steps long.
void cut(Mapping& mapping, Index length, Index groups, Index wanted_groups, Index least) {
    const Index unit = std::max(mapping.lanes, mapping.tile);
    const Index most = std::clamp<Index>(length / (least * mapping.lanes), 1, max_parts);
    const Index parts = std::min(divided_up(wanted_groups, groups), most);
    mapping.part_length = rounded_up(divided_up(length, parts), unit);
    mapping.parts = divided_up(length, mapping.part_length);
}

Index lanes_for(const FoldShape& fold, const Machine& machine) {
    const Index results = fold.result.size();
    if (fold.is_ragged) {
        if (!machine.is_gpu || fold.result.columns >= 16) return 1;
        // One long row must not take longer than all the others together.
        const Index steps = std::max<Index>(results * fold.length / machine.busy_items(), 128);
        return std::min(std::max(power_down(fold.length / 2), power_up(fold.longest / steps)),
                        warp);
    }
    const auto [along_rows, along_columns, along_reduction] = fold.contiguous;
    const bool is_line = fold.result.rows == 1 || fold.result.columns == 1;
    const bool reads_lines = is_line && along_reduction > along_rows + along_columns;
    if (!machine.is_gpu) return (reads_lines || results < 8) && fold.length >= 4 * warp ? warp : 1;
    if (!reads_lines && results >= warp) return 1;
    const Index most = results * warp >= machine.busy_items() ? warp : 256;
    return fold.length < warp ? 1 : std::min(power_down(fold.length / 4), most);
}

Mapping map_lanes(const FoldShape& fold, const Machine& machine, Index lanes) {
    const Index items = std::min({machine.is_gpu ? Index{256} : warp, machine.max_group_items,
                                  power_down(machine.local_bytes / fold.element_bytes)});
    lanes = std::min(lanes, items);
    Mapping mapping = grid(fold.result, machine, items / lanes, items);
    mapping.lanes = lanes;
    return mapping;
}

/// Each work-item runs the whole reduction for a few elements, which share operands.
Mapping map_serial(const FoldShape& fold, const Machine& machine) {
    const auto [rows, columns] = fold.result;
    const Index items = machine.is_gpu ? 128 : 64;
    Mapping mapping = grid(fold.result, machine, items, items);
    if (fold.is_ragged || fold.length <= max_unrolled_length) return mapping;
    const bool is_light = fold.element_bytes <= 8;
    const bool has_room = machine.max_group_items == 256;
    if (rows >= warp && columns >= warp) {
        const Index side = is_light ? 4 : 2;
        if (!machine.is_gpu)
            return {column_axis, {std::min(warp, machine.max_group_items), 1}, {1, side}};
        if (has_room)
            return {.x_axis = column_axis, .group = {16, 16}, .block = {side, side}, .tile = 16};
    }
    // With no matrix to read, every element goes over the same vectors.
    const bool is_all_pairs = std::ranges::max(fold.contiguous) == 0 && (rows == 1 || columns == 1);
    if (machine.is_gpu && has_room && is_all_pairs && fold.length >= 256 && rows * columns >= 256) {
        mapping.block[0] = fold.element_bytes <= 32 ? 2 : 1;
        mapping.tile = mapping.group[0];
    } else if (machine.is_gpu && is_light && fold.shares_loads && (rows == 1 || columns == 1)) {
        mapping.block[0] = power_down(std::min<Index>(rows * columns / machine.busy_items(), 4));
    }
    return mapping;
}

}  // namespace

FoldShape fold_shape(const Node& node, const Profile& profile) {
    const Recipe& recipe = node.recipe;
    const Axis along = node.shape.columns == 1 ? row_axis : column_axis;
    const bool shares_loads = profile.shared_loads[along] >= recipe.length &&
                              profile.operations <= max_blocked_operations * recipe.length;
    return {node.shape,           recipe.length,      recipe.longest, recipe.is_ragged(),
            node.element_bytes(), profile.contiguous, shares_loads};
}

bool has_parts_inmost(Shape result) {
    return result.size() < 4096;
}

FoldShape merge_shape(const FoldShape& fold, Index parts) {
    FoldShape merge{fold.result, parts, parts, false, fold.element_bytes};
    merge.contiguous[has_parts_inmost(fold.result) ? inner_axis : column_axis] = 1;
    return merge;
}

Mapping map_elements(Shape shape, const Machine& machine, bool reads_across_rows) {
    return grid(shape, machine, 256, reads_across_rows ? 16 : 256);
}

Mapping map_fold(const FoldShape& fold, const Machine& machine, bool may_cut) {
    // The parts that a second kernel merges are read along lines whatever the result's shape.
    FoldShape seen = fold;
    if (!may_cut && !fold.is_ragged) seen.result = {fold.result.size(), 1};
    const Index lanes = lanes_for(seen, machine);
    Mapping mapping = lanes > 1 ? map_lanes(fold, machine, lanes)
                      : may_cut ? map_serial(fold, machine)
                                : map_elements(fold.result, machine);
    if (!may_cut || fold.is_ragged) return mapping;
    const Index groups = group_count(fold.result, mapping);
    if (machine.is_gpu) {
        // Long reductions get more groups than fit at once, so that the last ones matter little.
        const bool is_long = mapping.tile != 0;
        cut(mapping, fold.length, groups, machine.units * (is_long ? 32 : 8),
            is_long     ? 512
            : lanes > 1 ? 4
                        : 32);
    } else {
        cut(mapping, fold.length, groups, machine.units * 8, lanes > 1 ? 64 : 512);
    }
    return mapping;
}

Mapping map_tables(const FoldShape& fold, const Machine& machine) {
    const auto [keys, columns] = fold.result;
    Mapping mapping{.x_axis = column_axis};
    // A table has a spare place, for the keys that are not in its window.
    const Index table_bytes = (keys + 1) * fold.element_bytes;
    if (machine.is_gpu) {
        mapping.lanes = std::min(table_bytes <= 256 ? 2 * warp : warp, machine.max_group_items);
    } else if (columns <= max_unrolled_length && columns * table_bytes <= machine.local_bytes) {
        mapping.block[0] = columns;
    }
    const Index places =
        machine.local_bytes / (mapping.lanes * mapping.block[0] * fold.element_bytes);
    mapping.window = std::clamp<Index>(places - 1, 1, keys);
    const Index groups = columns / mapping.block[0] * divided_up(keys, mapping.window);
    cut(mapping, fold.length, groups, machine.units * (machine.is_gpu ? 16 : 8),
        machine.is_gpu ? std::max<Index>(mapping.window / 2, 8) : 4 * mapping.window + 512);
    return mapping;
}

Mapping map_scan(const Node& node, const Machine& machine) {
    constexpr Index lanes = 128;
    const auto [lines, length] = node.recipe.domain;
    if (node.recipe.role == Form::Role::turned_scan) return grid({lines, 1}, machine, 64, 64);
    if (machine.is_gpu && length >= lanes && machine.max_group_items >= lanes &&
        (scan_block + 2 * lanes) * node.element_bytes() <= machine.local_bytes)
        return {.x_axis = column_axis, .lanes = lanes};
    const Index items = machine.is_gpu || length < lanes ? 64 : 1;
    return grid({lines, divided_up(length, scan_block)}, machine, items, items);
}

std::string to_string(const Mapping& mapping) {
    const auto [block_x, block_y] = mapping.block;
    std::string text;
    if (mapping.window != 0) {
        text = fmt::format("a table of {} keys an item", mapping.window);
    } else if (mapping.lanes > 1) {
        text = fmt::format("{} items together", mapping.lanes);
    } else if (block_x * block_y > 1) {
        text = fmt::format("an item for {}x{} elements", block_y, block_x);
    } else {
        text = "an item each";
    }
    if (mapping.tile != 0) text += fmt::format(", local tiles of {} steps", mapping.tile);
    if (mapping.parts > 1) text += fmt::format(", split in {} parts", mapping.parts);
    return text;
}

}  // namespace yoke::algebra
