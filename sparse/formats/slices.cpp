// The layout of kernels/sliced_gpu.cl.

#include <algorithm>
#include <bit>
#include <numeric>

#include "sparse/formats/part.hpp"

namespace yoke::sparse {
namespace {

/// A wider gap between narrow indices is bridged by padding.
constexpr Index widest_gap = UINT16_MAX;

class SliceWriter {
public:
    SliceWriter(const Target& target, const Rows& rows, Part& part)
        : target_(target),
          rows_(rows),
          part_(part),
          is_uniform_(part.recipe.format == Format::ell || part.recipe.format == Format::bell),
          slice_(part.slice = target.slice()) {
        double kept = 0;
        Index longest = 0;
        for (Index row = 0; row < rows.count; ++row) {
            kept += length_of(row);
            longest = std::max(longest, length_of(row));
        }
        part.ways = target.ways(rows.count, kept / rows.count, longest, part.recipe.block);
        height_ = slice_ / part.ways;
        slices_ = divided_up(rows.count, height_);
    }

    void write(StoreWriter& store) {
        if (!is_uniform_) sort_if_that_pays();
        const std::vector<std::uint32_t> starts = choose_indices();
        const Index steps = starts.back();

        part_.places = {.rows = rows_.count,
                        .count = slices_,
                        .width = starts[1],
                        .values = store.reserve(steps * slice_ * rows_.entry_bytes),
                        .indices = store.reserve(steps * slice_ * (part_.is_narrow ? 2 : 4)),
                        .starts = store.reserve(is_uniform_ ? 0 : std::ssize(starts) * 4),
                        .firsts = store.reserve(part_.is_narrow ? slices_ * slice_ * 4 : 0),
                        .row_list = store.reserve(std::ssize(order_) * 2)};
        part_.workload.indices = 1.0 * steps * slice_;
        part_.workload.values = part_.workload.indices * part_.recipe.block.area();
        part_.workload.rows = rows_.count;
        store.open();
        if (!is_uniform_) store.put(part_.places.starts, starts);
        store.put(part_.places.row_list, order_);
        in_parallel(rows_, height_, [&](Index begin, Index end) {
            for (Index index = begin; index < end; ++index) {
                part_.is_narrow
                    ? fill<std::uint16_t>(store, index, starts[index], starts[index + 1])
                    : fill<std::uint32_t>(store, index, starts[index], starts[index + 1]);
            }
        });
    }

private:
    Index length_of(Index row) const { return kept_length(part_.recipe, rows_.length(row)); }

    Index row_at(Index place) const {
        return order_.empty() ? place : place / Target::window * Target::window + order_[place];
    }

    /// Calls `visit(lane, begin, end)` for each of a slice's lanes that has entries: from `begin`
    /// on, one in `ways`.
    void for_each_lane(Index index, const auto& visit) const {
        for (Index place = index * height_; place < std::min((index + 1) * height_, rows_.count);
             ++place) {
            const Index row = row_at(place);
            const Index end = rows_.begin(row) + length_of(row);
            const Index first_lane = (place - index * height_) * part_.ways;
            for (Index way = 0; way < std::min(part_.ways, length_of(row)); ++way)
                visit(first_lane + way, rows_.begin(row) + way, end);
        }
    }

    /// The entries that are stored, with padding.
    Index padded_entries() const {
        Index total = 0;
        for (Index first = 0; first < rows_.count; first += height_) {
            Index longest = 0;
            for (Index place = first; place < std::min(first + height_, rows_.count); ++place)
                longest = std::max(longest, length_of(row_at(place)));
            total += longest * height_;
        }
        return total;
    }

    /// The longest first. Rows of nearly one length keep their order, and so their locality.
    void sort_window(Index first) {
        const Index count = std::min(Target::window, rows_.count - first);
        Index longest = 0;
        for (Index i = 0; i < count; ++i) longest = std::max(longest, length_of(first + i));
        const int shift = std::bit_width<std::uint64_t>(longest >> 8);
        const auto bucket_of = [&](Index i) { return 255 - (length_of(first + i) >> shift); };
        std::array<std::uint16_t, 256> next{};
        for (Index i = 0; i < count; ++i) ++next[bucket_of(i)];
        std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
        for (Index i = 0; i < count; ++i) order_[first + next[bucket_of(i)]++] = i;
    }

    void sort_if_that_pays() {
        const Index unsorted = padded_entries();
        // The order takes two bytes a row, and scatters the writes.
        const double least_saving = 0.03 * unsorted + 4.0 * rows_.count / (rows_.entry_bytes + 4);
        if (unsorted - rows_.entries() < least_saving && part_.recipe.longest == INT64_MAX) return;
        order_.resize(rows_.count);
        in_parallel(rows_, Target::window, [&](Index begin, Index end) {
            for (Index index = begin; index < end; ++index) sort_window(index * Target::window);
        });
        part_.is_sorted = unsorted - padded_entries() >= least_saving;
        if (!part_.is_sorted) order_.clear();
    }

    Index bridges_in(Index begin, Index end) const {
        Index bridges = 0;
        if (rows_.column[end - 1] - rows_.column[begin] <= widest_gap) return 0;
        for (Index entry = begin + part_.ways; entry < end; entry += part_.ways)
            bridges += (rows_.column[entry] - rows_.column[entry - part_.ways] - 1) / widest_gap;
        return bridges;
    }

    /// Takes the width that needs fewer bytes, and returns the step at which each slice starts.
    std::vector<std::uint32_t> choose_indices() {
        std::vector<std::uint32_t> wide(slices_ + 1);
        std::vector<std::uint32_t> narrow(slices_ + 1);
        const int ways_shift = std::countr_zero<std::uint64_t>(part_.ways);
        in_parallel(rows_, height_, [&](Index first, Index last) {
            for (Index index = first; index < last; ++index) {
                for_each_lane(index, [&](Index, Index begin, Index end) {
                    const Index steps = ((end - begin - 1) >> ways_shift) + 1;
                    wide[index] = std::max<Index>(wide[index], steps);
                    narrow[index] = std::max<Index>(narrow[index], steps + bridges_in(begin, end));
                });
            }
        });
        const auto total_of = [&](std::vector<std::uint32_t>& widths) {
            if (is_uniform_) std::fill_n(widths.begin(), slices_, std::ranges::max(widths));
            return std::reduce(widths.begin(), widths.end(), 0.0);
        };
        const double wide_bytes = total_of(wide) * (rows_.entry_bytes + 4);
        part_.is_narrow =
            total_of(narrow) * (rows_.entry_bytes + 2) + 4.0 * slices_ < 0.97 * wide_bytes;
        std::vector<std::uint32_t> starts = std::move(part_.is_narrow ? narrow : wide);
        if (total_of(starts) > UINT32_MAX)
            blas::fail(CL_INVALID_BUFFER_SIZE, "the matrix has too much padding");
        part_.workload.serial_steps = std::ranges::max(starts);
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
        return starts;
    }

    template <class ColumnIndex>
    void fill(const StoreWriter& store, Index index, Index first_step, Index end_step) const {
        constexpr bool is_narrow = sizeof(ColumnIndex) == 2;
        const Index slice = slice_;
        const Index ways = part_.ways;
        const Index area = part_.recipe.block.area();
        const Index bytes = target_.value_bytes();
        std::byte* values =
            store.at<std::byte>(part_.places.values) + first_step * slice * area * bytes;
        ColumnIndex* indices = store.at<ColumnIndex>(part_.places.indices) + first_step * slice;
        auto* firsts =
            store.at<std::uint32_t>(part_.places.firsts) + (is_narrow ? index * slice : 0);
        std::memset(values, 0, (end_step - first_step) * slice * area * bytes);
        std::fill_n(indices, (end_step - first_step) * slice, 0);
        if (is_narrow) std::fill_n(firsts, slice, 0);

        const std::int32_t* column = rows_.column.get();
        for_each_lane(index, [&](Index lane, Index begin, Index end) {
            Index previous = column[begin];
            if (is_narrow) firsts[lane] = previous;
            for (Index entry = begin, step = 0; entry < end; entry += ways, ++step) {
                const std::byte* source = rows_.value(entry);
                for (; is_narrow && column[entry] - previous > widest_gap; previous += widest_gap)
                    indices[step++ * slice + lane] = widest_gap;
                indices[step * slice + lane] = column[entry] - (is_narrow ? previous : 0);
                previous = column[entry];
                for (Index e = 0; e < area; ++e, source += bytes)
                    copy_value(values + ((step * area + e) * slice + lane) * bytes, source, bytes);
            }
        });
    }

    const Target& target_;
    const Rows& rows_;
    Part& part_;
    bool is_uniform_;
    Index slice_;
    Index height_ = 1;  ///< The rows of a slice.
    Index slices_ = 0;
    std::vector<std::uint16_t> order_;  ///< Each place's row within its window. Empty if unsorted.
};

}  // namespace

void store_slices(const Target& target, const Rows& rows, Part& part, StoreWriter& store) {
    SliceWriter(target, rows, part).write(store);
}

}  // namespace yoke::sparse
