#pragma once

// Matrices of small whole numbers, for which every precision is exact, and their plain arithmetic.

#include <gtest/gtest.h>

#include <random>

#include "tests/blas_core/device.hpp"

namespace yoke::blas::test {

struct Dense {
    Dense(Index rows, Index columns) : rows(rows), columns(columns), values(rows * columns) {}

    Scalar& at(Index i, Index j) { return values[i + j * rows]; }
    Scalar at(Index i, Index j) const { return values[i + j * rows]; }

    Index rows;
    Index columns;
    std::vector<Scalar> values;
};

/// alpha a b + beta c
Dense product(Scalar alpha, const Dense& a, const Dense& b, Scalar beta, const Dense& c);

/// A buffer that holds a random matrix as a view describes it, and NaN in every other place.
class StoredMatrix {
public:
    /// It chooses the view's buffer, offset and leading dimension. A triangle's diagonal is 1 or
    /// -1.
    StoredMatrix(Precision precision, MatrixView view, std::mt19937& random);

    /// Stores those elements of it that the view has.
    void assign(const Dense& matrix);

    /// Whether the buffer has the stored elements of `expected`, and still NaN elsewhere.
    testing::AssertionResult holds(const Dense& expected) const;

    MatrixView view;
    Dense meaning;

private:
    /// Negative if the element is not stored.
    Index place_of(Index i, Index j) const;
    std::vector<Scalar> image_of(const Dense& matrix) const;

    Precision precision_;
    Index size_ = 0;
    Owned<cl_mem> buffer_;
};

}  // namespace yoke::blas::test
