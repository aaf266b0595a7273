#pragma once

#include "sparse/market/symmetry.hpp"

namespace yoke::sparse::market {

struct Cell {
    std::uint64_t key = 0;  ///< From `key_of`.
    Value value;
};

/// The matrix by columns, with duplicates summed in their order.
std::vector<Cell> summed_cells(const Triplets& matrix);

/// Throws `Fault` unless the triplets are valid, and a file of that form would read back as the
/// same matrix.
void require_form(const Triplets& matrix, const MarketForm& form);

}  // namespace yoke::sparse::market
