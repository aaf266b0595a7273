#include "sparse/market/symmetry.hpp"

#include <algorithm>

#include "sparse/market/fault.hpp"

namespace yoke::sparse::market {
namespace {

void refuse_mirrored_pairs(const Triplets& matrix, Symmetry symmetry) {
    const auto& row = matrix.row;
    const auto& column = matrix.column;
    if (std::ranges::equal(row, column, std::greater_equal{}) ||
        std::ranges::equal(row, column, std::less_equal{}))
        return;

    std::vector<std::uint64_t> upper;
    for (std::size_t entry = 0; entry < row.size(); ++entry)
        if (row[entry] < column[entry]) upper.push_back(key_of(row[entry], column[entry]));
    std::ranges::sort(upper);
    for (std::size_t entry = 0; entry < row.size(); ++entry)
        if (row[entry] > column[entry] &&
            std::ranges::binary_search(upper, key_of(column[entry], row[entry])))
            throw Fault("the banner says " + name_of(symmetry) + ", but the file lists both " +
                        position(row[entry], column[entry]) + " and " +
                        position(column[entry], row[entry]) +
                        "; list one triangle, or say general");
}

}  // namespace

void expand(Triplets& matrix, Symmetry symmetry) {
    if (symmetry == Symmetry::general) return;
    refuse_mirrored_pairs(matrix, symmetry);
    const std::size_t stored = matrix.row.size();
    for (std::size_t entry = 0; entry < stored; ++entry) {
        const std::int32_t row = matrix.row[entry];
        const std::int32_t column = matrix.column[entry];
        if (row == column) continue;
        const Value value = mirrored(value_of(matrix, entry), symmetry);
        matrix.row.push_back(column);
        matrix.column.push_back(row);
        matrix.values.push_back(value.real());
        if (matrix.is_complex) matrix.values.push_back(value.imag());
    }
}

}  // namespace yoke::sparse::market
