// Dense and sparse matrices. Each is a handle to a value that never changes, so copies are free and
// `a = a.transposed() + a` is safe. Any thread may use them.

#pragma once

#include <yoke/algebra/semirings.hpp>

namespace yoke::algebra {

/// The indices from `begin` up to `end`, which is left out. With a negative step they fall.
using untyped::Range;

namespace detail {

/// Calls `use` with the address of the elements, which a vector<bool> does not have.
template <class T>
auto with_address(const std::vector<T>& elements, const auto& use) {
    if constexpr (std::is_same_v<T, bool>) {
        return use(std::vector<std::uint8_t>(elements.begin(), elements.end()).data());
    } else {
        return use(elements.data());
    }
}

}  // namespace detail

template <class T>
class Matrix {
public:
    /// It has no elements.
    Matrix() : Matrix(0, 0, {}) {}

    /// Copies the elements, which lie row by row.
    Matrix(Index rows, Index columns, const std::vector<T>& elements)
        : array_(detail::with_address(elements, [&](const void* data) {
              return untyped::upload({rows, columns}, detail::layout_of<T>(), data,
                                     std::ssize(elements));
          })) {}

    /// A column.
    explicit Matrix(const std::vector<T>& elements) : Matrix(std::ssize(elements), 1, elements) {}

    static Matrix wrap(untyped::Array array) { return Matrix(Wrapped{}, std::move(array)); }
    const untyped::Array& array() const { return array_; }

    Shape shape() const { return untyped::shape_of(array_); }
    Index rows() const { return shape().rows; }
    Index columns() const { return shape().columns; }

    Matrix transposed() const { return wrap(untyped::transposed(array_)); }
    Matrix slice(Range rows, Range columns) const {
        return wrap(untyped::slice(array_, rows, columns));
    }
    Matrix row(Index i) const { return slice({i, i + 1}, {0, columns()}); }
    Matrix column(Index j) const { return slice({0, rows()}, {j, j + 1}); }

    /// For use inside an operator. An index outside the matrix reads its nearest edge.
    Traced<T> at(Value<int> row, Value<int> column = 0) const {
        const untyped::Terms terms = untyped::element_at(array_, row.term(), column.term());
        const untyped::Term* next = terms.data();
        return detail::take<T>(next);
    }

    /// Evaluates it, and copies it to the host row by row.
    std::vector<T> read() const {
        untyped::evaluate({&array_, 1});
        std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> elements(
            shape().size());
        untyped::download(array_, detail::layout_of<T>(), elements.data());
        if constexpr (std::is_same_v<T, bool>) {
            return {elements.begin(), elements.end()};
        } else {
            return elements;
        }
    }

    /// The same for a matrix of one element.
    T value() const {
        untyped::require_one_element(array_);
        return read().front();
    }

private:
    struct Wrapped {};
    Matrix(Wrapped, untyped::Array array) : array_(std::move(array)) {}

    untyped::Array array_;
};

/// A matrix of one column.
template <class T>
using Vector = Matrix<T>;

/// A matrix of one element, which stays on the device until its `value()` is asked for.
template <class T>
using Scalar = Matrix<T>;

/// An absent entry takes no part in a product or reduction. The places of the entries are fixed
/// and known to the host; their values are an expression like any other.
template <class T>
class SparseMatrix {
public:
    /// Entries may come in any order. Those that share a place stay separate entries.
    SparseMatrix(Shape shape, std::span<const std::int32_t> rows,
                 std::span<const std::int32_t> columns, const std::vector<T>& values)
        : sparse_(detail::with_address(values, [&](const void* data) {
              return untyped::upload(shape, rows, columns, detail::layout_of<T>(), data,
                                     std::ssize(values));
          })) {}

    explicit SparseMatrix(untyped::Sparse sparse) : sparse_(std::move(sparse)) {}

    /// Reads a real Matrix Market file. Duplicates are summed, and with `bool` every entry is true.
    static SparseMatrix from_file(const std::filesystem::path& path) {
        return SparseMatrix(untyped::read_sparse(path, detail::type_of<T>()));
    }

    const untyped::Sparse& sparse() const { return sparse_; }

    Shape shape() const { return untyped::shape_of(sparse_); }
    Index rows() const { return shape().rows; }
    Index columns() const { return shape().columns; }
    Index entry_count() const { return untyped::entry_count(sparse_); }

    // Both list the entries row by row.
    untyped::Coordinates coordinates() const { return untyped::coordinates_of(sparse_); }
    Vector<T> values() const { return Vector<T>::wrap(untyped::values_of(sparse_)); }

    SparseMatrix transposed() const { return SparseMatrix({sparse_.rows, !sparse_.is_transposed}); }
    SparseMatrix slice(Range rows, Range columns) const {
        return SparseMatrix(untyped::slice(sparse_, rows, columns));
    }

    /// Each element is the reduction of the entries in its place: with none, the identity.
    template <class Reduce = BuiltInMonoid>
    Matrix<T> dense(const Reduce& monoid = plus) const {
        return Matrix<T>::wrap(untyped::to_dense(sparse_, detail::reducer_of<T>(monoid)));
    }

private:
    untyped::Sparse sparse_;
};

namespace detail {

template <class T>
const untyped::Array& core_of(const Matrix<T>& matrix) {
    return matrix.array();
}

template <class T>
const untyped::Sparse& core_of(const SparseMatrix<T>& matrix) {
    return matrix.sparse();
}

}  // namespace detail

}  // namespace yoke::algebra
