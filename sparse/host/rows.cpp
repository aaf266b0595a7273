#include "sparse/host/rows.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::sparse {

NewRows::NewRows(const Rows& like, const std::shared_ptr<Index[]>& lengths) : rows(like) {
    lengths[like.count] = 0;
    std::exclusive_scan(&lengths[0], &lengths[0] + like.count + 1, &lengths[0], Index{0});
    const auto new_columns = fresh_array<std::int32_t>(lengths[like.count]);
    const auto new_values = fresh_array<std::byte>(lengths[like.count] * like.entry_bytes);
    rows.starts = lengths;
    rows.column = new_columns;
    rows.values = new_values;
    column = new_columns.get();
    values = new_values.get();
}

Rows transposed(const Rows& rows) {
    const auto lengths = std::make_shared<Index[]>(rows.columns + 1);
    for (Index entry = rows.begin(0); entry < rows.begin(rows.count); ++entry)
        ++lengths[rows.column[entry]];
    const NewRows made(
        {.count = rows.columns, .columns = rows.count, .entry_bytes = rows.entry_bytes}, lengths);
    std::vector<Index> next(&lengths[0], &lengths[0] + rows.columns);
    for (Index row = 0; row < rows.count; ++row) {
        for (Index entry = rows.begin(row); entry < rows.end(row); ++entry) {
            const Index place = next[rows.column[entry]]++;
            made.column[place] = static_cast<std::int32_t>(row);
            copy_value(made.values + place * rows.entry_bytes, rows.value(entry), rows.entry_bytes);
        }
    }
    return made.rows;
}

Rows left_over(const Rows& rows, const std::vector<std::uint8_t>& marks) {
    const auto marks_of = [&](Index row) { return marks.data() + rows.begin(row) - rows.begin(0); };
    const auto lengths = fresh_array<Index>(rows.count + 1);
    in_parallel(rows, 1, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row)
            lengths[row] = std::count(marks_of(row), marks_of(row + 1), 0);
    });
    const NewRows made(rows, lengths);
    in_parallel(rows, 1, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            Index place = made.rows.begin(row);
            for (Index i = 0; place < made.rows.end(row); ++i) {
                if (marks_of(row)[i] != 0) continue;
                made.column[place] = rows.column[rows.begin(row) + i];
                copy_value(made.values + place++ * rows.entry_bytes,
                           rows.value(rows.begin(row) + i), rows.entry_bytes);
            }
        }
    });
    return made.rows;
}

}  // namespace yoke::sparse
