// Sparse matrices that pick their own format. <yoke/sparse/untyped.hpp> has the options, and what
// each function does.
//
//     const auto a = yoke::sparse::Matrix<double>::from_csr(queue, n, n, starts, columns, values);
//     a.multiply(queue, 1, blas::Vector<double>(x, n), 0, blas::Vector<double>(y, n));

#pragma once

#include <yoke/blas/typed_views.hpp>
#include <yoke/sparse/untyped.hpp>

namespace yoke::sparse {

/// T is float, double, or a std::complex of either.
template <class T>
class Matrix : public UntypedMatrix {
public:
    /// `starts` has `rows` + 1 elements, and `column` as many as `values`. Indices start at 0.
    static Matrix from_csr(cl_command_queue queue, Index rows, Index columns, Indices starts,
                           Indices column, std::span<const T> values, const Options& options = {}) {
        return Matrix(queue, arrays_of(Arrays::Kind::csr, rows, columns, starts, column, values),
                      options);
    }

    static Matrix from_coo(cl_command_queue queue, Index rows, Index columns, Indices row,
                           Indices column, std::span<const T> values, const Options& options = {}) {
        return Matrix(queue, arrays_of(Arrays::Kind::coo, rows, columns, row, column, values),
                      options);
    }

    /// The indices are as for the function that made it.
    void update_values(Indices row, Indices column, std::span<const T> values) {
        UntypedMatrix::update_values(arrays_of(kind_, rows(), columns(), row, column, values));
    }

    void multiply(const Submission& at, T alpha, const blas::Vector<T>& x, T beta,
                  const blas::Vector<T>& y, Operation operation = Operation::plain) const {
        UntypedMatrix::multiply(at, alpha, x, beta, y, operation);
    }

    void multiply(const Submission& at, T alpha, const blas::Matrix<T>& x, T beta,
                  const blas::Matrix<T>& y, Operation operation = Operation::plain) const {
        UntypedMatrix::multiply(at, alpha, x, beta, y, operation);
    }

    Solution solve(cl_command_queue queue, const blas::Vector<T>& b, const blas::Vector<T>& x,
                   const SolverOptions& options = {}) const {
        return UntypedMatrix::solve(queue, b, x, options);
    }

private:
    Matrix(cl_command_queue queue, const Arrays& arrays, const Options& options)
        : UntypedMatrix(queue, arrays, options), kind_(arrays.kind) {}

    static Arrays arrays_of(Arrays::Kind kind, Index rows, Index columns, Indices row,
                            Indices column, std::span<const T> values) {
        return {kind,
                blas::Traits<T>::precision,
                rows,
                columns,
                std::ssize(values),
                row,
                column,
                values.data()};
    }

    Arrays::Kind kind_;
};

}  // namespace yoke::sparse
