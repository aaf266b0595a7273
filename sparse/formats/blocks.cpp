#include "sparse/formats/blocks.hpp"

#include <atomic>

namespace yoke::sparse {
namespace {

/// A glance is enough: a wrong guess only costs padding.
bool is_like_row_before(const Rows& rows, Index row) {
    if (row == 0 || row >= rows.count) return false;
    const Index length = rows.length(row);
    if (length == 0 || length != rows.length(row - 1)) return false;
    const std::int32_t* own = &rows.column[rows.begin(row)];
    const std::int32_t* before = own - length;
    return own[0] == before[0] && own[length / 2] == before[length / 2] &&
           own[length - 1] == before[length - 1];
}

}  // namespace

Index start_of_node(const Rows& rows, Index row) {
    for (Index start = row; start > row - max_block_side; --start) {
        if (!is_like_row_before(rows, start)) return start;
    }
    return row;
}

std::vector<std::uint32_t> tops_of(const Rows& rows, Index height) {
    std::vector<std::uint8_t> is_like(rows.count + 2 * height);
    in_parallel(rows, 1, [&](Index begin, Index end) {
        for (Index row = begin; row < end && height > 1; ++row)
            is_like[row] = is_like_row_before(rows, row);
    });
    const auto starts_node = [&](Index row) {
        return !is_like[row] && std::count(&is_like[row + 1], &is_like[row + height], 0) == 0;
    };
    std::vector<std::uint32_t> tops;
    tops.reserve(rows.count / height + 2);
    for (Index row = 0; row < rows.count; ++row) {
        if (row == 0 || row == tops.back() + height || starts_node(row)) tops.push_back(row);
    }
    tops.push_back(rows.count);
    return tops;
}

Rows blocks_of(const Rows& rows, std::span<const std::uint32_t> tops, const Recipe& recipe,
               std::vector<std::uint8_t>& marks) {
    const Block block = recipe.block;
    const Index bytes = rows.entry_bytes;
    const Rows like{.count = std::ssize(tops) - 1,
                    .columns = rows.columns,
                    .entry_bytes = bytes * block.area()};
    const auto lengths = fresh_array<Index>(like.count + 1);
    std::atomic<bool> leaves_some = recipe.least_fill > 1;
    const Index grain = grain_of(rows, block.rows);
    in_parallel(like.count, grain, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            Index length = 0;
            for_each_block(
                rows, tops[row], tops[row + 1], block.columns,
                [&](const BlockEntries& found) { length += found.count >= recipe.least_fill; });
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
                const Index c = rows.column[entry] - found.column;
                copy_value(values + (r * block.columns + c) * bytes, rows.value(entry), bytes);
            }
            if (marks.empty() || found.end[r] == found.begin[r]) continue;
            std::fill_n(&marks[found.begin[r] - rows.begin(0)], found.end[r] - found.begin[r], 1);
        }
    };
    in_parallel(like.count, grain, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            if (made.rows.length(row) == 0) continue;
            Index place = made.rows.begin(row);
            for_each_block(rows, tops[row], tops[row + 1], block.columns,
                           [&](const BlockEntries& found) {
                               if (found.count >= recipe.least_fill) take(found, place++);
                           });
        }
    });
    return made.rows;
}

}  // namespace yoke::sparse
