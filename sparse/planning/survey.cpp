#include "sparse/planning/survey.hpp"

#include <algorithm>
#include <bit>

#include "sparse/formats/blocks.hpp"

namespace yoke::sparse {
namespace {

/// The entries that some rows take when they are stored in slices, sorted or not.
class PaddingCount {
public:
    explicit PaddingCount(Index slice) : slice_(slice) {}

    void add(Index length) {
        slice_longest_ = std::max(slice_longest_, length);
        window_longest_ = std::max(window_longest_, length);
        window_shortest_ = std::min(window_shortest_, length);
        sorted_ += length;
        if ((++rows_ & (slice_ - 1)) == 0) close_slice();
        if (rows_ % Target::window == 0) close_window();
    }

    double least() {
        close_slice();
        close_window();
        return static_cast<double>(std::min(unsorted_, sorted_));
    }

private:
    void close_slice() { unsorted_ += std::exchange(slice_longest_, 0) * slice_; }

    /// Sorted slices leave gaps that add up to a triangle, or to a strip beside one long row.
    void close_window() {
        sorted_ += std::max<Index>(window_longest_ - window_shortest_, 0) * slice_ * 3 / 4;
        window_longest_ = 0;
        window_shortest_ = INT32_MAX;
    }

    Index slice_;
    Index rows_ = 0;
    Index unsorted_ = 0;
    Index sorted_ = 0;
    Index slice_longest_ = 0;
    Index window_longest_ = 0;
    Index window_shortest_ = INT32_MAX;
};

}  // namespace

LengthSurvey::LengthSurvey(const Rows& all, Index slice)
    : rows(all.count),
      entries(all.entries()),
      usual(std::max<Index>(4 * all.entries() / all.count, 32)) {
    // Fewer than a third of the rows can be over three times the mean.
    std::vector<Index> counts(usual + 1);
    PaddingCount of_all(slice);
    PaddingCount of_usual(slice);
    for (Index row = 0; row < all.count; ++row) {
        const Index length = all.length(row);
        longest = std::max(longest, length);
        of_all.add(length);
        of_usual.add(length <= usual ? length : 0);
        ++counts[std::min(length, usual)];
        if (length <= usual) continue;
        ++unusual_rows;
        unusual_entries += length;
    }
    padded = of_all.least();
    padded_usual = of_usual.least();
    filled_rows = rows - counts[0];

    beyond_common = entries;
    for (Index reaching = all.count - counts[0]; common < usual && 3 * reaching >= all.count;
         reaching -= counts[++common])
        beyond_common -= reaching;
}

Sample::Sample(const Rows& rows, bool takes_all) {
    constexpr Index least_entries = 1 << 14;
    const Index wanted = std::max(rows.entries() / 64, least_entries);
    if (takes_all || rows.entries() <= 2 * least_entries) {
        stretches_.push_back(rows);
        entries_ = rows.entries();
        return;
    }
    const Index count = std::max<Index>(wanted * rows.count / rows.entries() / row_alignment, 1);
    const Index units = divided_up(rows.count, row_alignment);
    double sampled = 0;
    for (Index index = 0; index < count; ++index) {
        // The jitter keeps the sample from falling in with a grid's period.
        const Index unit =
            index * units / count + index * 0x9E3779B1 % 0xFFFFFFFB % (units / count);
        const Index first = start_of_node(rows, unit * row_alignment);
        const Index end = start_of_node(rows, std::min((unit + 1) * row_alignment, rows.count));
        stretches_.push_back(rows.part(first, end - first));
        sampled += stretches_.back().count;
        entries_ += stretches_.back().entries();
    }
    scale_ = rows.count / sampled;
}

double Sample::narrow_share() const {
    const double entries = entries_ + 1.0;
    double bridges = 0;
    for (const Rows& rows : stretches_) {
        for (Index row = 0; row < rows.count; ++row) {
            for (Index entry = rows.begin(row) + 1; entry < rows.end(row); ++entry)
                bridges += (rows.column[entry] - rows.column[entry - 1]) >> 16;
        }
    }
    return entries / (entries + bridges);
}

double Sample::scattered_share() const {
    constexpr Index near = 4;
    const auto is_far = [](Index one, Index other) { return std::abs(one - other) > near; };
    double scattered = 0;
    double seen = 1;
    for (const Rows& rows : stretches_) {
        for (Index row = 1; row < rows.count; ++row) {
            Index above = rows.begin(row - 1);
            for (Index entry = rows.begin(row); entry < rows.end(row); ++entry) {
                const Index column = rows.column[entry];
                while (above < rows.begin(row) && rows.column[above] < column - near) ++above;
                scattered += (above == rows.begin(row) || is_far(rows.column[above], column)) &&
                             (entry == rows.begin(row) || is_far(rows.column[entry - 1], column));
            }
            seen += rows.length(row);
        }
    }
    return scattered / seen;
}

std::vector<Sample::Diagonal> Sample::diagonals() const {
    // An open table, since sorting the offsets would cost more than the rest of the survey.

    std::vector<Diagonal> table(
        std::bit_ceil<std::uint64_t>(std::min<Index>(entries_ + 1, 1 << 15) * 2 + 1));
    const std::size_t mask = table.size() - 1;
    std::size_t used = 0;
    for (const Rows& rows : stretches_) {
        for (Index row = 0; row < rows.count; ++row) {
            for (Index entry = rows.begin(row); entry < rows.end(row); ++entry) {
                const auto offset =
                    static_cast<std::int32_t>(rows.column[entry] - rows.first_row - row);
                std::size_t slot = offset * 0x9E3779B97F4A7C15 >> 40 & mask;
                while (table[slot].entries > 0 && table[slot].offset != offset)
                    slot = (slot + 1) & mask;
                // Once it is half full, a diagonal that has not yet shown up is unlikely to be
                // dense.
                if (table[slot].entries == 0 && ++used > mask / 2) continue;
                table[slot] = {offset, table[slot].entries + scale_};
            }
        }
    }
    std::erase_if(table, [](const Diagonal& diagonal) { return diagonal.entries == 0; });
    return table;
}

Sample::Blocks Sample::blocks(Block block) const {
    Blocks blocks{std::vector<double>(block.area() + 1)};
    for (const Rows& rows : stretches_) {
        const std::vector<std::uint32_t> tops = tops_of(rows, block.rows);
        blocks.rows += scale_ * (std::ssize(tops) - 1);
        for (std::size_t row = 0; row + 1 < tops.size(); ++row) {
            Index length = 0;
            for_each_block(rows, tops[row], tops[row + 1], block.columns,
                           [&](const BlockEntries& found) {
                               blocks.by_fill[found.count] += scale_;
                               ++length;
                           });
            blocks.longest = std::max(blocks.longest, length);
        }
    }
    return blocks;
}

}  // namespace yoke::sparse
