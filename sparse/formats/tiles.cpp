// The layout of kernels/tiles.cl.

#include <algorithm>
#include <atomic>

#include "sparse/formats/part.hpp"

namespace yoke::sparse {
namespace {

struct Tile {
    std::uint32_t first_entry = 0;
    std::uint32_t entries = 0;
    std::uint32_t first_row = 0;
    std::uint32_t rows = 0;
    std::uint32_t first_column = 0;
    std::int32_t carry = -1;
    std::uint32_t longest = 0;
    std::uint32_t unused = 0;
};

class TileWriter {
public:
    TileWriter(const Target& target, const Rows& rows, Part& part, bool may_skip_rows)
        : rows_(rows), part_(part), is_coo_(part.recipe.format == Format::coo) {
        // A GPU keeps a tile's products in local memory.
        const Index sum_bytes = part.recipe.block.rows * target.value_bytes();
        part.slice = part.recipe.block.area() == 1 ? 1024 : sum_bytes <= 64 ? 256 : 128;
        longest_piece_ = target.longest_piece(rows, part.slice);
        for (Index row = 0; may_skip_rows && !is_coo_ && row < rows.count; ++row) {
            if (rows.length(row) > 0) row_list_.push_back(row);
        }
        part.lists_rows = may_skip_rows && !is_coo_ && std::ssize(row_list_) < rows.count / 2;
        if (!part.lists_rows) row_list_ = {};
        count_ = part.lists_rows ? std::ssize(row_list_) : rows.count;
    }

    void write(StoreWriter& store) {
        deal();
        put_in_order();
        choose_indices();
        const Index entries = rows_.entries();

        part_.places = {.rows = count_,
                        .count = std::ssize(tiles_),
                        .values = store.reserve(entries * rows_.entry_bytes),
                        .indices = store.reserve(entries * (part_.is_narrow ? 2 : 4)),
                        .starts = store.reserve(std::ssize(tiles_) * sizeof(Tile)),
                        .firsts = store.reserve((is_coo_ ? entries : count_) * 2),
                        .row_list = store.reserve(std::ssize(row_list_) * 4),
                        .runs = store.reserve(std::ssize(runs_) * 16),
                        .run_count = std::ssize(runs_)};
        part_.workload = {.values = 1.0 * entries * part_.recipe.block.area(),
                          .indices = 1.0 * entries,
                          .rows = 1.0 * (is_coo_ ? std::min(count_, entries) : count_)};
        store.open();
        store.put(part_.places.starts, tiles_);
        store.put(part_.places.row_list, row_list_);
        store.put(part_.places.runs, runs_);
        in_parallel(std::ssize(tiles_), 32, [&](Index begin, Index end) {
            for (Index index = begin; index < end; ++index) fill(store, tiles_[index]);
        });
    }

private:
    Index row_of(Index index) const { return part_.lists_rows ? row_list_[index] : index; }

    void deal() {
        const Index size = part_.slice;
        const Index most_rows = is_coo_ ? UINT16_MAX : size;
        bool is_open = false;
        for (Index index = 0; index < count_; ++index) {
            const Index row = row_of(index);
            const Index length = rows_.length(row);
            const auto first = static_cast<std::uint32_t>(rows_.begin(row) - rows_.begin(0));
            if (length > size) {
                cut_up(row, first, length);
                is_open = false;
                continue;
            }
            is_open =
                is_open && tiles_.back().entries + length <= size && tiles_.back().rows < most_rows;
            if (!is_open && is_coo_ && length == 0) continue;
            if (!std::exchange(is_open, true))
                tiles_.push_back(
                    {.first_entry = first, .first_row = static_cast<std::uint32_t>(index)});
            tiles_.back().entries += length;
            ++tiles_.back().rows;
            tiles_.back().longest = std::max<Index>(tiles_.back().longest, length);
        }
    }

    /// Long rows' tiles come first. The longest lead, so that they end in time, and the others are
    /// in the order of their columns, so that a wide x passes through the cache once.
    void put_in_order() {
        const auto others =
            std::ranges::stable_partition(tiles_, [](const Tile& tile) { return tile.rows == 0; });
        const auto rank_of = [this](const Tile& tile) {
            return tile.entries > 2 * part_.slice ? -Index{tile.entries}
                                                  : columns_of(tile)[tile.entries / 2];
        };
        std::ranges::stable_sort(tiles_.begin(), others.begin(), {}, rank_of);
    }

    void cut_up(Index row, std::uint32_t first, Index length) {
        const Index pieces = divided_up(length, longest_piece_);
        if (pieces > 1) {
            runs_.push_back({static_cast<std::uint32_t>(row),
                             static_cast<std::uint32_t>(part_.carries),
                             static_cast<std::uint32_t>(pieces)});
        }
        for (Index piece = 0; piece < pieces; ++piece) {
            const auto begin = static_cast<std::uint32_t>(length * piece / pieces);
            tiles_.push_back(
                {.first_entry = first + begin,
                 .entries = static_cast<std::uint32_t>(length * (piece + 1) / pieces - begin),
                 .first_row = static_cast<std::uint32_t>(row),
                 .carry = pieces > 1 ? static_cast<std::int32_t>(part_.carries++) : -1});
        }
    }

    std::span<const std::int32_t> columns_of(const Tile& tile) const {
        return {rows_.column.get() + rows_.begin(0) + tile.first_entry, tile.entries};
    }

    void choose_indices() {
        std::atomic<bool> all_are_narrow = true;
        in_parallel(std::ssize(tiles_), 32, [&](Index begin, Index end) {
            for (Index index = begin; index < end && all_are_narrow; ++index) {
                if (tiles_[index].entries == 0) continue;
                const auto [least, most] = std::ranges::minmax(columns_of(tiles_[index]));
                tiles_[index].first_column = least;
                if (most - least > UINT16_MAX) all_are_narrow = false;
            }
        });
        part_.is_narrow = all_are_narrow;
        for (Tile& tile : tiles_) tile.first_column *= part_.is_narrow;
    }

    void fill(const StoreWriter& store, const Tile& tile) const {
        const Part::Places& places = part_.places;
        const Index first = rows_.begin(0) + tile.first_entry;
        if (tile.entries > 0) {
            std::memcpy(store.at<std::byte>(places.values) + tile.first_entry * rows_.entry_bytes,
                        rows_.value(first), tile.entries * rows_.entry_bytes);
        }
        if (part_.is_narrow) {
            std::ranges::transform(
                columns_of(tile), store.at<std::uint16_t>(places.indices) + tile.first_entry,
                [base = tile.first_column](std::int32_t column) { return column - base; });
        } else {
            std::ranges::copy(columns_of(tile),
                              store.at<std::uint32_t>(places.indices) + tile.first_entry);
        }
        auto* marks = store.at<std::uint16_t>(places.firsts);
        for (Index i = 0; i < tile.rows; ++i) {
            const Index row = row_of(tile.first_row + i);
            if (is_coo_)
                std::fill_n(marks + rows_.begin(row) - rows_.begin(0), rows_.length(row), i);
            else
                marks[tile.first_row + i] = rows_.end(row) - first;
        }
    }

    const Rows& rows_;
    Part& part_;
    bool is_coo_;

    Index longest_piece_ = 0;
    Index count_ = 0;  ///< Of the rows that are stored.
    std::vector<std::uint32_t> row_list_;
    std::vector<Tile> tiles_;
    std::vector<std::array<std::uint32_t, 4>> runs_;
};

}  // namespace

void store_tiles(const Target& target, const Rows& rows, Part& part, StoreWriter& store,
                 bool may_skip_rows) {
    TileWriter(target, rows, part, may_skip_rows).write(store);
}

}  // namespace yoke::sparse
