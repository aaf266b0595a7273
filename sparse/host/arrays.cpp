// From the caller's arrays to rows that are in order.

#include <algorithm>
#include <atomic>
#include <numeric>

#include "sparse/host/rows.hpp"

namespace yoke::sparse {
namespace {

[[noreturn]] void refuse(const char* argument, const std::string& reason) {
    throw Error(Error::Problem::size, "", argument, reason);
}

Index index_at(const Indices& indices, Index place, Index base) {
    // The least number stays invalid.
    return std::max<Index>(indices.bytes == 4
                               ? static_cast<const std::int32_t*>(indices.data)[place]
                               : static_cast<const std::int64_t*>(indices.data)[place],
                           -1) -
           base;
}

std::int32_t checked_index(const char* name, const Indices& indices, Index entry, Index base,
                           Index count) {
    const Index index = index_at(indices, entry, base);
    if (index < 0 || index >= count)
        refuse(name, "entry " + std::to_string(entry) + " lies outside the matrix");
    return static_cast<std::int32_t>(index);
}

void check_header(const Arrays& arrays) {
    using enum Precision;
    if (std::ranges::count(std::array{f32, f64, complex_f32, complex_f64}, arrays.precision) == 0)
        throw Error(Error::Problem::precision, "", "precision",
                    "it must be single, double or complex");
    if (std::min(arrays.rows, arrays.columns) < 0 ||
        std::max(arrays.rows, arrays.columns) > INT32_MAX)
        refuse("rows", "rows and columns must be from 0 to 2^31 - 1");
    if (arrays.entries < 0 || arrays.entries > Index{1} << 40)
        refuse("entries", "they must be from 0 to 2^40");
    if (arrays.base != 0 && arrays.base != 1) refuse("base", "it must be 0 or 1");
    for (const Index bytes : {arrays.row.bytes, arrays.column.bytes}) {
        if (bytes != 4 && bytes != 8) refuse("row", "an index has 4 or 8 bytes");
    }
    if (!arrays.row.data && (arrays.kind == Arrays::Kind::csr || arrays.entries > 0))
        refuse("row", "it is null");
    if (arrays.entries > 0 && !arrays.column.data) refuse("column", "it is null");
    if (arrays.entries > 0 && !arrays.values) refuse("values", "it is null");
}

Rows from_csr(const Arrays& arrays, Rows rows) {
    const auto starts = fresh_array<Index>(arrays.rows + 1);
    for (Index row = 0; row <= arrays.rows; ++row) {
        starts[row] = index_at(arrays.row, row, arrays.base);
        if (row == 0 ? starts[0] != 0 : starts[row] < starts[row - 1])
            refuse("row", "the starts must rise from the base, and start " + std::to_string(row) +
                              " does not");
    }
    if (starts[arrays.rows] != arrays.entries)
        refuse("row", "the last row does not end with the entries");
    rows.starts = starts;
    rows.values = borrowed<std::byte>(arrays.values);
    rows.column = borrowed<std::int32_t>(arrays.column.data);
    if (arrays.column.bytes == 4 && arrays.base == 0) return rows;

    const auto column = fresh_array<std::int32_t>(arrays.entries);
    in_parallel(arrays.entries, 1 << 16, [&](Index begin, Index end) {
        for (Index entry = begin; entry < end; ++entry)
            column[entry] =
                checked_index("column", arrays.column, entry, arrays.base, arrays.columns);
    });
    rows.column = column;
    return rows;
}

Rows from_coo(const Arrays& arrays, const Rows& like) {
    const auto lengths = std::make_shared<Index[]>(arrays.rows + 1);
    for (Index entry = 0; entry < arrays.entries; ++entry)
        ++lengths[checked_index("row", arrays.row, entry, arrays.base, arrays.rows)];
    const NewRows made(like, lengths);
    std::vector<Index> next(&lengths[0], &lengths[0] + arrays.rows);
    const auto* values = static_cast<const std::byte*>(arrays.values);
    for (Index entry = 0; entry < arrays.entries; ++entry) {
        const Index place = next[index_at(arrays.row, entry, arrays.base)]++;
        made.column[place] =
            checked_index("column", arrays.column, entry, arrays.base, arrays.columns);
        copy_value(made.values + place * like.entry_bytes, values + entry * like.entry_bytes,
                   like.entry_bytes);
    }
    return made.rows;
}

/// It also checks every column.
bool is_in_order(const Rows& rows) {
    std::atomic<bool> all_are = true;
    in_parallel(rows, 1, [&](Index begin, Index end) {
        const std::int32_t* column = rows.column.get();
        for (Index row = begin; row < end; ++row) {
            const Index last = rows.end(row);
            Index previous = -1;
            Index entry = rows.begin(row);
            for (; entry < last && column[entry] > previous; ++entry) previous = column[entry];
            if (entry == last && previous < rows.columns) continue;
            all_are = false;
            for (entry = rows.begin(row); entry < last; ++entry)
                checked_index("column", column, entry, 0, rows.columns);
        }
    });
    return all_are;
}

template <class Real>
void add_value(std::byte* sum, const std::byte* term, Index bytes) {
    for (Index part = 0; part < bytes; part += sizeof(Real)) {
        Real parts[2];
        std::memcpy(&parts[0], sum + part, sizeof(Real));
        std::memcpy(&parts[1], term + part, sizeof(Real));
        parts[0] += parts[1];
        std::memcpy(sum + part, parts, sizeof(Real));
    }
}

Rows sorted_and_summed(const Rows& rows, Precision precision) {
    const auto add = blas::is_double(precision) ? add_value<double> : add_value<float>;
    // Sorting twice takes less memory than keeping the order.
    const auto for_each_sorted_row = [&](const auto& visit) {
        in_parallel(rows, 1, [&](Index begin, Index end) {
            std::vector<std::pair<std::int32_t, Index>> order;
            for (Index row = begin; row < end; ++row) {
                order.clear();
                for (Index entry = rows.begin(row); entry < rows.end(row); ++entry)
                    order.emplace_back(rows.column[entry], entry);
                std::ranges::sort(order);
                visit(row, order);
            }
        });
    };
    const auto lengths = fresh_array<Index>(rows.count + 1);
    for_each_sorted_row([&](Index row, auto& order) {
        const auto column_of = [](const auto& pair) { return pair.first; };
        lengths[row] = std::ranges::unique(order, {}, column_of).begin() - order.begin();
    });
    const NewRows made(rows, lengths);
    for_each_sorted_row([&](Index row, const auto& order) {
        Index place = made.rows.begin(row) - 1;
        std::int32_t previous = -1;
        for (const auto& [column, entry] : order) {
            const bool is_new = column != std::exchange(previous, column);
            made.column[place += is_new] = column;
            (is_new ? copy_value : add)(made.values + place * rows.entry_bytes, rows.value(entry),
                                        rows.entry_bytes);
        }
    });
    return made.rows;
}

}  // namespace

Rows rows_of(const Arrays& arrays) {
    check_header(arrays);
    const Rows like{.count = arrays.rows,
                    .columns = arrays.columns,
                    .entry_bytes = blas::element_bytes(arrays.precision)};
    Rows rows = arrays.kind == Arrays::Kind::csr ? from_csr(arrays, like) : from_coo(arrays, like);
    if (!is_in_order(rows)) rows = sorted_and_summed(rows, arrays.precision);
    return rows;
}

}  // namespace yoke::sparse
