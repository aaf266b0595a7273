#pragma once

#include <algorithm>

#include "sparse/formats/part.hpp"

namespace yoke::sparse {

inline constexpr Index max_block_side = 8;

/// A block's entries: in row `r`, those from `begin[r]` up to `end[r]`.
struct BlockEntries {
    Index column = 0;  ///< In blocks.
    Index count = 0;
    std::array<Index, max_block_side> begin{};
    std::array<Index, max_block_side> end{};
};

/// Calls `visit(const BlockEntries&)` for each block of a row of blocks that is not empty.
void for_each_block(const Rows& rows, Index block_row, Block block, const auto& visit) {
    const Index first = block_row * block.rows;
    const Index height = std::min(block.rows, rows.count - first);
    const std::int32_t* column = rows.column.get();
    const Index* ends = &rows.starts[first + 1];
    BlockEntries found;
    std::int32_t least = INT32_MAX;
    for (Index r = 0; r < height; ++r) {
        found.end[r] = rows.begin(first + r);
        if (found.end[r] < ends[r]) least = std::min(least, column[found.end[r]]);
    }
    while (least != INT32_MAX) {
        found.column = least / static_cast<std::int32_t>(block.columns);
        found.count = 0;
        const Index limit = (found.column + 1) * block.columns;
        least = INT32_MAX;
        for (Index r = 0; r < height; ++r) {
            Index next = found.begin[r] = found.end[r];
            while (next < ends[r] && column[next] < limit) ++next;
            if (next < ends[r]) least = std::min(least, column[next]);
            found.count += next - found.begin[r];
            found.end[r] = next;
        }
        visit(found);
    }
}

/// The blocks that the recipe takes, as the entries of a smaller matrix. It marks the entries
/// taken.
Rows blocks_of(const Rows& rows, const Recipe& recipe, std::vector<std::uint8_t>& marks);

}  // namespace yoke::sparse
