// Views that know the type of their elements: Half, float, double, or a std::complex of the last
// two.

#pragma once

#include <algorithm>
#include <yoke/blas/views.hpp>

namespace yoke::blas {

struct Half {
    cl_half bits;
};

template <class T>
struct Traits;

template <Precision P, class RealPart, class Factor>
struct TraitsOf {
    static constexpr Precision precision = P;
    using Real = RealPart;
    using Scalar = Factor;
};

template <>
struct Traits<Half> : TraitsOf<Precision::f16, Half, float> {};
template <>
struct Traits<float> : TraitsOf<Precision::f32, float, float> {};
template <>
struct Traits<double> : TraitsOf<Precision::f64, double, double> {};
template <>
struct Traits<std::complex<float>> : TraitsOf<Precision::complex_f32, float, std::complex<float>> {
};
template <>
struct Traits<std::complex<double>>
    : TraitsOf<Precision::complex_f64, double, std::complex<double>> {};

template <class T>
using RealOf = typename Traits<T>::Real;
/// The type of alpha and beta.
template <class T>
using ScalarOf = typename Traits<T>::Scalar;

template <class T>
struct Element : ElementView {
    explicit Element(cl_mem buffer, Index offset = 0) : ElementView{buffer, offset} {}
};

template <class T>
struct Vector : VectorView {
    explicit Vector(const VectorView& view) : VectorView(view) {}
    Vector(cl_mem buffer, Index size, Index offset = 0, Index increment = 1)
        : VectorView{buffer, size, offset, increment} {}

    Vector conjugated() const { return Vector({buffer, size, offset, increment, !is_conjugated}); }
};

/// Each function returns another view of the same memory.
template <class T>
struct Matrix : MatrixView {
    explicit Matrix(const MatrixView& view) : MatrixView(view) {}
    Matrix(cl_mem buffer, Index rows, Index columns, Layout layout = Layout::column_major,
           Index offset = 0, std::optional<Index> leading = std::nullopt)
        : MatrixView{buffer, rows, columns, offset, leading, layout} {}

    Matrix transposed() const { return Matrix(MatrixView::transposed()); }
    Matrix conjugated() const { return Matrix(MatrixView::conjugated()); }
    Matrix adjoint() const { return transposed().conjugated(); }

    Matrix symmetric(Triangle stored) const { return with(Structure::symmetric, stored); }
    Matrix hermitian(Triangle stored) const { return with(Structure::hermitian, stored); }
    Matrix triangular(Triangle stored, Diagonal kind = Diagonal::stored) const {
        Matrix other = with(Structure::triangular, stored);
        other.diagonal = kind;
        return other;
    }

    Matrix banded(Index below, Index above) const {
        Matrix other = *this;
        other.storage = Storage::banded;
        other.diagonals_below = below;
        other.diagonals_above = above;
        return other;
    }

    Matrix packed() const {
        Matrix other = *this;
        other.storage = Storage::packed;
        return other;
    }

    /// This and the next two throw Error unless the matrix is dense and general, and has that part.
    Matrix block(Index row, Index column, Index row_count, Index column_count) const {
        if (storage != Storage::dense || structure != Structure::general)
            throw Error(Error::Problem::structure, "block", "",
                        "the matrix is not dense and general");
        if (std::min({row, column, row_count, column_count}) < 0 || row_count > rows - row ||
            column_count > columns - column)
            throw Error(Error::Problem::size, "block", "", "it lies outside the matrix");
        const bool by_rows = layout == Layout::row_major;
        Matrix part = *this;
        part.rows = row_count;
        part.columns = column_count;
        part.leading = leading.value_or(std::max<Index>(by_rows ? columns : rows, 1));
        part.offset += by_rows ? row * *part.leading + column : row + column * *part.leading;
        return part;
    }

    Vector<T> column(Index index) const {
        const Matrix part = block(0, index, rows, 1);
        const Index increment = layout == Layout::row_major ? *part.leading : 1;
        return Vector<T>({buffer, rows, part.offset, increment, is_conjugated});
    }

    Vector<T> row(Index index) const { return transposed().column(index); }

private:
    Matrix with(Structure kind, Triangle stored) const {
        Matrix other = *this;
        other.structure = kind;
        other.triangle = stored;
        return other;
    }
};

}  // namespace yoke::blas
