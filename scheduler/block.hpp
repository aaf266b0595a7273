#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scheduler/region.hpp"

namespace yoke::scheduler {

constexpr bool covers(Range outer, Range inner) {
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

/// The size of a box of bytes.
struct Extent {
    std::uint64_t width_bytes = 0;
    std::uint64_t rows = 1;
    std::uint64_t slices = 1;

    std::uint64_t row_count() const { return rows * slices; }
    std::uint64_t size_bytes() const { return width_bytes * row_count(); }
    bool operator==(const Extent&) const = default;
};

/// Where a box lies in a memory. A pitch means nothing along an axis of length one.
struct Layout {
    std::uint64_t offset = 0;
    std::uint64_t row_pitch = 0;
    std::uint64_t slice_pitch = 0;

    std::uint64_t row_start(std::uint64_t row, std::uint64_t slice) const {
        return offset + row * row_pitch + slice * slice_pitch;
    }
    bool operator==(const Layout&) const = default;
};

/// One copy: the same box, laid out in a buffer and at the copy's other end.
struct Block {
    Extent extent;
    Layout buffer;
    Layout other;

    static Block linear(Range in_buffer, std::uint64_t other_offset) {
        return {{in_buffer.size()}, {in_buffer.begin}, {other_offset}};
    }
    bool operator==(const Block&) const = default;
};

/// A box with no gaps, starting at offset zero.
Layout packed(const Extent& extent);

Range hull(const Extent& extent, const Layout& layout);
Region region_of(const Extent& extent, const Layout& layout);

/// The same copy with as few axes as possible: rows that follow on at both ends become one.
Block simplified(Block block);

/// Cuts a block into parts of at most `max_bytes`, in order.
std::vector<Block> cut_block(const Block& block, std::uint64_t max_bytes);

/// Adds a linear copy to `blocks`, as a further row of the last one where its spacing fits. No
/// block gets more rows than can be listed.
void append_row(std::vector<Block>& blocks, Range in_buffer, std::uint64_t other_offset);

/// Blocks that copy a region between two memories that lay it out alike.
std::vector<Block> blocks_of(const Region& region);

std::uint64_t size_bytes(std::span<const Block> blocks);

/// Calls `visit(Range in_buffer, other_offset)` for each row.
void for_each_row(const Block& block, auto&& visit) {
    for (std::uint64_t slice = 0; slice < block.extent.slices; ++slice) {
        for (std::uint64_t row = 0; row < block.extent.rows; ++row) {
            const std::uint64_t start = block.buffer.row_start(row, slice);
            visit(Range{start, start + block.extent.width_bytes},
                  block.other.row_start(row, slice));
        }
    }
}

}  // namespace yoke::scheduler
