#pragma once

#include <gtest/gtest.h>

#include <yoke/matrix_market.hpp>

#include "blas/device/precision.hpp"
#include "tests/blas_core/device.hpp"

namespace yoke::sparse::test {

using blas::Owned;
using blas::test::context;
using blas::test::queue;
using Numbers = std::vector<Scalar>;

/// A matrix as a list of entries.
struct Sample {
    void add(Index i, Index j, Scalar value);
    /// They point into the sample.
    Arrays arrays(Precision precision);
    UntypedMatrix stored(Precision precision, const Options& options = {}) {
        return {queue(), arrays(precision), options};
    }

    std::string name;
    Index rows = 0;
    Index columns = 0;
    std::vector<std::int32_t> row;
    std::vector<std::int32_t> column;
    Numbers values;
    std::vector<std::byte> encoded;
};

/// Entries are in row i at the columns that `columns_of(i)` lists, where those exist.
Sample sample_of(std::string name, Index rows, Index columns,
                 const std::function<std::vector<Index>(Index)>& columns_of);

/// Seeded, and with small whole numbers.
std::vector<Sample> degenerate_samples();
Sample stencil(Index side);
Sample blocks_of_three(Index nodes);
/// One node in ten has fewer than three unknowns, which puts the later ones out of line.
Sample uneven_mesh(Index nodes);
Sample scattered(Index rows, Index mean_length);

Owned<cl_mem> buffer_of(const Numbers& numbers, Precision precision);
Numbers contents(const Owned<cl_mem>& buffer, Index count, Precision precision);

struct Trial {
    Index vectors = 1;
    blas::Layout layout = blas::Layout::column_major;
    Operation operation = Operation::plain;
    Scalar alpha = 1;
    Scalar beta = 0;
};

using Multiply = std::function<void(const blas::MatrixView& x, const blas::MatrixView& y)>;

/// Compares a product with the serial one. The gaps of x and y, the elements of x that no entry
/// meets, and y if `beta` is zero, are all NaN.
testing::AssertionResult is_right(const Sample& sample, Precision precision, const Trial& trial,
                                  const Multiply& multiply);
testing::AssertionResult is_right(const Sample& sample, const UntypedMatrix& a,
                                  const Trial& trial = {});

}  // namespace yoke::sparse::test
