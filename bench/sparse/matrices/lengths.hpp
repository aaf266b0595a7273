#pragma once

#include <cstdint>
#include <vector>

namespace yoke::bench::spmv {

/// A clamped log-logistic distribution of row lengths.
struct Lengths {
    double mean = 1;  ///< Over all rows, the empty ones too.
    int32_t least = 1;
    int32_t most = 1;
    /// Near 0 the rows are alike. The tail is a power law with the exponent 1 / spread.
    double spread = 0;
    int32_t run = 1;  ///< So many successive rows share a length.
    double empty_share = 0;
};

/// The result has the mean asked for, and a few rows of the greatest length.
std::vector<int32_t> draw_lengths(const Lengths& lengths, int32_t count, uint64_t seed);

}  // namespace yoke::bench::spmv
