#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <cstring>
#include <yoke/sparse/untyped.hpp>

#include "blas/device/precision.hpp"

namespace yoke::sparse {

using blas::divided_up;
using blas::rounded_up;

/// An array whose memory is not touched until it is written.
template <class T>
std::shared_ptr<T[]> fresh_array(Index count) {
    return std::make_unique_for_overwrite<T[]>(count);
}

/// Some of the caller's memory.
template <class T>
std::shared_ptr<const T[]> borrowed(const void* data) {
    return {std::shared_ptr<void>(), static_cast<const T*>(data)};
}

/// Neighbouring rows in CSR form, with rising columns and no duplicates. Copies share the arrays.
struct Rows {
    Index begin(Index row) const { return starts[row]; }
    Index end(Index row) const { return starts[row + 1]; }
    Index length(Index row) const { return end(row) - begin(row); }
    Index entries() const { return starts[count] - starts[0]; }
    const std::byte* value(Index entry) const { return &values[entry * entry_bytes]; }

    Rows part(Index first, Index row_count) const {
        Rows part = *this;
        part.first_row += first;
        part.count = row_count;
        part.starts = {starts, starts.get() + first};
        return part;
    }

    Index first_row = 0;  ///< In the whole matrix.
    Index count = 0;
    Index columns = 0;
    Index entry_bytes = 0;
    std::shared_ptr<const Index[]> starts;
    std::shared_ptr<const std::int32_t[]> column;
    std::shared_ptr<const std::byte[]> values;
};

/// Rows that are being made, from their lengths.
struct NewRows {
    /// `lengths` has a spare place at its end, and becomes the starts.
    NewRows(const Rows& like, const std::shared_ptr<Index[]>& lengths);

    Rows rows;
    std::int32_t* column;
    std::byte* values;
};

/// Checks the arrays, and borrows those that are already in order.
Rows rows_of(const Arrays& arrays);

Rows transposed(const Rows& rows);

/// Those entries whose mark is zero. The marks count from the rows' first entry.
Rows left_over(const Rows& rows, const std::vector<std::uint8_t>& marks);

/// Calls `body(begin, end)` for ranges that cover `count` indices, on all cores.
void in_parallel(Index count, Index grain, const auto& body) {
    tbb::parallel_for(tbb::blocked_range<Index>(0, count, std::max<Index>(grain, 1)),
                      [&](const auto& range) { body(range.begin(), range.end()); });
}

/// How many groups of `unit` rows are worth a thread.
inline Index grain_of(const Rows& rows, Index unit) {
    return (1 << 15) * rows.count / (rows.entries() + rows.count + 1) / unit;
}

/// The same as above, for groups of `unit` rows.
void in_parallel(const Rows& rows, Index unit, const auto& body) {
    in_parallel(divided_up(rows.count, unit), grain_of(rows, unit), body);
}

/// A value's size is one of three, and a copy of a known size is one instruction.
inline void copy_value(std::byte* target, const std::byte* source, Index bytes) {
    if (bytes == 8) return void(std::memcpy(target, source, 8));
    if (bytes == 4) return void(std::memcpy(target, source, 4));
    std::memcpy(target, source, 16);
}

}  // namespace yoke::sparse
