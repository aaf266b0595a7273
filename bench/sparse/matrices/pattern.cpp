#include "bench/sparse/matrices/pattern.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <stdexcept>

#include "bench/harness/parallel.hpp"

namespace yoke::bench::spmv {

Pattern build_pattern(int32_t rows, int32_t columns,
                      const std::function<void(int32_t, Columns&)>& write_row) {
    constexpr int64_t chunk_count = 512;
    const auto first_row = [&](size_t chunk) {
        return static_cast<int32_t>(static_cast<int64_t>(chunk) * rows / chunk_count);
    };
    Pattern pattern{rows, columns, Array<int32_t>(rows + 1)};
    std::vector<Columns> chunks(chunk_count);
    parallel_slices(chunk_count, 1, [&](size_t begin, size_t end) {
        // These two keep their pages from chunk to chunk.
        Columns one_row;
        Columns gathered;
        for (size_t chunk = begin; chunk < end; ++chunk) {
            gathered.clear();
            for (int32_t row = first_row(chunk); row < first_row(chunk + 1); ++row) {
                one_row.clear();
                write_row(row, one_row);
                pattern.row_starts[row + 1] = static_cast<int32_t>(one_row.size());
                gathered.insert(gathered.end(), one_row.begin(), one_row.end());
            }
            chunks[chunk] = gathered;
        }
    });

    int64_t entries = pattern.row_starts[0] = 0;
    for (int32_t row = 1; row <= rows; ++row) {
        entries += pattern.row_starts[row];
        pattern.row_starts[row] = static_cast<int32_t>(entries);
    }
    if (entries > INT32_MAX) throw std::length_error("a pattern outgrew its 32-bit indices");

    pattern.column_indices = Array<int32_t>(entries);
    const auto place = [&](size_t chunk) {
        const Columns taken = std::move(chunks[chunk]);
        std::ranges::copy(taken, &pattern.column_indices[pattern.row_starts[first_row(chunk)]]);
    };
    parallel_for(chunk_count, place, 1);
    return pattern;
}

Statistics statistics_of(const Pattern& pattern) {
    Statistics result{.shortest_row = INT32_MAX};
    const double mean = static_cast<double>(pattern.entries()) / pattern.rows;
    double squares = 0;
    for (int32_t row = 0; row < pattern.rows; ++row) {
        const auto length = static_cast<int32_t>(pattern.row(row).size());
        result.shortest_row = std::min(result.shortest_row, length);
        result.longest_row = std::max(result.longest_row, length);
        squares += (length - mean) * (length - mean);
    }
    result.deviation = std::sqrt(squares / pattern.rows);

    std::vector<std::atomic<bool>> is_used(pattern.rows + pattern.columns);
    const auto mark = [&](size_t row) {
        for (const int32_t column : pattern.row(static_cast<int32_t>(row))) {
            // Reading first keeps the cache line shared.
            std::atomic<bool>& flag = is_used[pattern.rows - row + column];
            if (!flag.load(std::memory_order_relaxed)) flag.store(true, std::memory_order_relaxed);
        }
    };
    parallel_for(pattern.rows, mark, 256);
    result.diagonals = std::count(is_used.begin(), is_used.end(), true);
    return result;
}

}  // namespace yoke::bench::spmv
