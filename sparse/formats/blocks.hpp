#pragma once

// Blocks start at any row and column, since a mesh's nodes seldom all have as many unknowns.

#include <algorithm>

#include "sparse/formats/part.hpp"

namespace yoke::sparse {

inline constexpr Index max_block_side = 8;

/// The first of the few rows that have the pattern of `row`, or `row` if they are many.
Index start_of_node(const Rows& rows, Index row);

/// The first row of each row of blocks, and then the number of rows. A row of blocks ends early
/// where `height` rows of one pattern begin.
std::vector<std::uint32_t> tops_of(const Rows& rows, Index height);

/// A block's entries: in row `r`, those from `begin[r]` up to `end[r]`.
struct BlockEntries {
    Index column = 0;  ///< Its first.
    Index count = 0;
    std::array<Index, max_block_side> begin{};
    std::array<Index, max_block_side> end{};
};

/// Covers the rows from `top` up to `bottom` with the fewest blocks of `width` columns, and calls
/// `visit(const BlockEntries&)` for each. None sticks out of a matrix that is wide enough.
void for_each_block(const Rows& rows, Index top, Index bottom, Index width, const auto& visit) {
    const Index height = bottom - top;
    const Index last_start = std::max<Index>(rows.columns - width, 0);
    const std::int32_t* column = rows.column.get();
    const Index* ends = &rows.starts[top + 1];
    BlockEntries found;
    std::int32_t least = INT32_MAX;
    for (Index r = 0; r < height; ++r) {
        found.end[r] = rows.begin(top + r);
        if (found.end[r] < ends[r]) least = std::min(least, column[found.end[r]]);
    }
    while (least != INT32_MAX) {
        found.column = std::min<Index>(least, last_start);
        found.count = 0;
        const Index limit = found.column + width;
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

/// The blocks that the recipe takes, as the entries of a matrix of fewer rows. It marks the entries
/// taken.
Rows blocks_of(const Rows& rows, std::span<const std::uint32_t> tops, const Recipe& recipe,
               std::vector<std::uint8_t>& marks);

}  // namespace yoke::sparse
