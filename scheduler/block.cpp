#include "scheduler/block.hpp"

#include <algorithm>

namespace yoke::scheduler {

Layout packed(const Extent& extent) {
    return {0, extent.width_bytes, extent.width_bytes * extent.rows};
}

Range hull(const Extent& extent, const Layout& layout) {
    return {layout.offset,
            layout.row_start(extent.rows - 1, extent.slices - 1) + extent.width_bytes};
}

Region region_of(const Extent& extent, const Layout& layout) {
    Region region;
    for_each_row(simplified({extent, layout, layout}),
                 [&](Range row, std::uint64_t) { region.append(row); });
    return region;
}

Block simplified(Block block) {
    auto& [extent, buffer, other] = block;
    const auto fold_slices = [&block] {
        block.extent.rows *= block.extent.slices;
        block.extent.slices = 1;
    };
    const auto fold_rows = [&block] {
        Extent& size = block.extent;
        if (block.buffer.row_pitch == size.width_bytes &&
            block.other.row_pitch == size.width_bytes) {
            size.width_bytes *= size.rows;
            size.rows = 1;
        }
    };

    fold_rows();
    if (extent.rows == 1) {
        buffer.row_pitch = buffer.slice_pitch;
        other.row_pitch = other.slice_pitch;
        fold_slices();
        fold_rows();
    } else if (buffer.slice_pitch == buffer.row_pitch * extent.rows &&
               other.slice_pitch == other.row_pitch * extent.rows) {
        fold_slices();
    }
    return block;
}

std::vector<Block> cut_block(const Block& block, std::uint64_t max_bytes) {
    const Extent& whole = block.extent;
    Extent step{std::min(whole.width_bytes, max_bytes)};
    if (step.width_bytes == whole.width_bytes) {
        step.rows = std::min(whole.rows, max_bytes / step.width_bytes);
        if (step.rows == whole.rows) step.slices = max_bytes / step.size_bytes();
    }

    std::vector<Block> parts;
    for (std::uint64_t z = 0; z < whole.slices; z += step.slices) {
        for (std::uint64_t y = 0; y < whole.rows; y += step.rows) {
            for (std::uint64_t x = 0; x < whole.width_bytes; x += step.width_bytes) {
                Block& part = parts.emplace_back(block);
                part.extent = {std::min(step.width_bytes, whole.width_bytes - x),
                               std::min(step.rows, whole.rows - y),
                               std::min(step.slices, whole.slices - z)};
                part.buffer.offset = block.buffer.row_start(y, z) + x;
                part.other.offset = block.other.row_start(y, z) + x;
            }
        }
    }
    return parts;
}

namespace {

/// Makes a row the next of `block`. The second row sets the pitches; later ones must keep to them.
bool extend(Block& block, Range row, std::uint64_t other_offset) {
    Extent& extent = block.extent;
    if (extent.slices != 1 || extent.rows == max_listed_ranges) return false;
    if (extent.rows == 1 && row.begin == block.buffer.offset + extent.width_bytes &&
        other_offset == block.other.offset + extent.width_bytes) {
        extent.width_bytes += row.size();
        return true;
    }
    if (extent.width_bytes != row.size()) return false;
    if (extent.rows == 1) {
        if (row.begin < block.buffer.offset + row.size()) return false;
        if (other_offset < block.other.offset + row.size()) return false;
        block.buffer.row_pitch = row.begin - block.buffer.offset;
        block.other.row_pitch = other_offset - block.other.offset;
    } else if (row.begin != block.buffer.row_start(extent.rows, 0) ||
               other_offset != block.other.row_start(extent.rows, 0)) {
        return false;
    }
    ++extent.rows;
    return true;
}

}  // namespace

void append_row(std::vector<Block>& blocks, Range in_buffer, std::uint64_t other_offset) {
    if (blocks.empty() || !extend(blocks.back(), in_buffer, other_offset)) {
        blocks.push_back(Block::linear(in_buffer, other_offset));
    }
}

std::vector<Block> blocks_of(const Region& region) {
    std::vector<Block> blocks;
    for (const Range& range : region.ranges()) append_row(blocks, range, range.begin);
    return blocks;
}

std::uint64_t size_bytes(std::span<const Block> blocks) {
    std::uint64_t total = 0;
    for (const Block& block : blocks) total += block.extent.size_bytes();
    return total;
}

}  // namespace yoke::scheduler
