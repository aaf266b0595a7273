#include "bench/sparse/matrices/scatter.hpp"

#include <algorithm>

namespace yoke::bench::spmv {
namespace {

int32_t draw_column(const Scatter& scatter, int32_t row, Draws& draws) {
    const auto around = [&](int32_t reach) {
        return draws.within(std::max(row - reach, 0), std::min(row + reach + 1, scatter.rows));
    };
    if (draws.real() < scatter.near_share) return around(scatter.near_columns);
    if (!scatter.has_hubs) return around(static_cast<int32_t>(scatter.far_reach * scatter.rows));
    const double u = draws.real();
    const auto rank = static_cast<uint64_t>(u * u * u * scatter.rows);
    // A large prime spreads the hubs out, so that they share no cache lines.
    return static_cast<int32_t>((rank + 1) * 2'654'435'761 % scatter.rows);
}

}  // namespace

Pattern scatter_pattern(const Scatter& scatter, uint64_t seed) {
    const std::vector<int32_t> lengths = draw_lengths(scatter.lengths, scatter.rows, seed);
    return build_pattern(scatter.rows, scatter.rows, [&](int32_t row, Columns& columns) {
        Draws draws(seed + 1, row);
        const size_t length = lengths[row];
        if (scatter.has_diagonal && length > 0) columns.push_back(row);
        while (columns.size() < length) {
            const int64_t sorted = std::ssize(columns);
            while (columns.size() < length) columns.push_back(draw_column(scatter, row, draws));
            // A long row takes many rounds to replace its duplicates. Merging keeps them cheap.
            const auto fresh = columns.begin() + (length > 64 ? sorted : 0);
            std::sort(fresh, columns.end());
            std::inplace_merge(columns.begin(), fresh, columns.end());
            columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
        }
    });
}

Pattern covering_pattern(int32_t rows, int32_t columns, const Lengths& lengths, uint64_t seed) {
    const std::vector<int32_t> drawn = draw_lengths(lengths, rows, seed);
    return build_pattern(rows, columns, [&](int32_t row, Columns& found) {
        Draws draws(seed + 1, row);
        const int32_t length = drawn[row];
        // Each run falls within a stretch of its own, so nothing needs sorting.
        const auto boundary = [&](int64_t entry) {
            return static_cast<int32_t>(entry * columns / length);
        };
        for (int32_t done = 0; done < length;) {
            const int32_t run = std::min(draws.within(1, 5), length - done);
            const int32_t first = draws.within(boundary(done), boundary(done + run) - run + 1);
            for (int32_t i = 0; i < run; ++i) found.push_back(first + i);
            done += run;
        }
    });
}

}  // namespace yoke::bench::spmv
