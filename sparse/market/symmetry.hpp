#pragma once

#include <complex>

#include "sparse/market/header.hpp"

namespace yoke::sparse::market {

using Value = std::complex<double>;

inline Value value_of(const Triplets& matrix, std::size_t entry) {
    if (matrix.is_complex) return {matrix.values[2 * entry], matrix.values[2 * entry + 1]};
    return matrix.values[entry];
}

/// What a symmetry puts across the diagonal from `value`.
inline Value mirrored(Value value, Symmetry symmetry) {
    if (symmetry == Symmetry::skew_symmetric) return -value;
    return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// A position as a number that sorts by column, then by row.
inline std::uint64_t key_of(std::int64_t row, std::int64_t column) {
    return static_cast<std::uint64_t>(column << 32 | row);
}

/// Appends the mirror image of each entry off the diagonal. Throws `Fault` if a position is given
/// on both sides, which would double it.
void expand(Triplets& matrix, Symmetry symmetry);

}  // namespace yoke::sparse::market
