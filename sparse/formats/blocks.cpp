#include "sparse/formats/blocks.hpp"

#include <atomic>

namespace yoke::sparse {

Rows blocks_of(const Rows& rows, const Recipe& recipe, std::vector<std::uint8_t>& marks) {
    const Block block = recipe.block;
    const Index bytes = rows.entry_bytes;
    const Rows like{.count = divided_up(rows.count, block.rows),
                    .columns = divided_up(rows.columns, block.columns),
                    .entry_bytes = bytes * block.area()};
    const auto lengths = fresh_array<Index>(like.count + 1);
    std::atomic<bool> leaves_some = recipe.least_fill > 1;
    in_parallel(rows, block.rows, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            Index length = 0;
            for_each_block(rows, row, block, [&](const BlockEntries& found) {
                length += found.count >= recipe.least_fill;
            });
            lengths[row] = kept_length(recipe, length);
            if (lengths[row] != length) leaves_some = true;
        }
    });

    if (leaves_some) marks.resize(rows.entries());
    const NewRows made(like, lengths);
    const auto take = [&](const BlockEntries& found, Index place) {
        made.column[place] = static_cast<std::int32_t>(found.column);
        std::byte* values = made.values + place * like.entry_bytes;
        if (found.count < block.area()) std::memset(values, 0, like.entry_bytes);
        for (Index r = 0; r < block.rows; ++r) {
            for (Index entry = found.begin[r]; entry < found.end[r]; ++entry) {
                const Index c = rows.column[entry] - found.column * block.columns;
                copy_value(values + (r * block.columns + c) * bytes, rows.value(entry), bytes);
            }
            if (marks.empty() || found.end[r] == found.begin[r]) continue;
            std::fill_n(&marks[found.begin[r] - rows.begin(0)], found.end[r] - found.begin[r], 1);
        }
    };
    in_parallel(rows, block.rows, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            if (made.rows.length(row) == 0) continue;
            Index place = made.rows.begin(row);
            for_each_block(rows, row, block, [&](const BlockEntries& found) {
                if (found.count >= recipe.least_fill) take(found, place++);
            });
        }
    });
    return made.rows;
}

}  // namespace yoke::sparse
