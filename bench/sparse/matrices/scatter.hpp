#pragma once

#include "bench/sparse/matrices/lengths.hpp"
#include "bench/sparse/matrices/pattern.hpp"

namespace yoke::bench::spmv {

/// A square matrix whose entries fall independently, either near the diagonal or far from it.
struct Scatter {
    int32_t rows = 0;
    Lengths lengths;
    bool has_diagonal = true;
    double near_share = 0;
    int32_t near_columns = 1;  ///< To each side.
    double far_reach = 1;      ///< To each side, as a share of the columns.
    /// If set, far entries go anywhere, and the columns' popularity follows a power law.
    bool has_hubs = false;
};

Pattern scatter_pattern(const Scatter& scatter, uint64_t seed);

/// A set-covering problem: each row has short runs of entries over the whole width.
Pattern covering_pattern(int32_t rows, int32_t columns, const Lengths& lengths, uint64_t seed);

}  // namespace yoke::bench::spmv
