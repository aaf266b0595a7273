// Parallel algorithms as generalised matrix expressions. docs/algebra.md is the manual.
//
// An operation checks its shapes, throws Error if they do not fit, and returns at once. Work starts
// when a result is read or evaluated.

#pragma once

#include <yoke/algebra/elementwise.hpp>

namespace yoke::algebra {

// Reductions of a Matrix or SparseMatrix, with a built-in monoid or a Monoid.

template <template <class> class Kind, class T>
Vector<T> reduce_rows(const Kind<T>& a, const auto& monoid) {
    return Vector<T>::wrap(
        untyped::reduce(detail::core_of(a), untyped::Each::row, detail::reducer_of<T>(monoid)));
}

/// The result is a row.
template <template <class> class Kind, class T>
Matrix<T> reduce_columns(const Kind<T>& a, const auto& monoid) {
    return Matrix<T>::wrap(
        untyped::reduce(detail::core_of(a), untyped::Each::column, detail::reducer_of<T>(monoid)));
}

template <template <class> class Kind, class T>
Scalar<T> reduce(const Kind<T>& a, const auto& monoid) {
    return Scalar<T>::wrap(
        untyped::reduce(detail::core_of(a), untyped::Each::whole, detail::reducer_of<T>(monoid)));
}

template <template <class> class Kind, class T>
Scalar<T> sum(const Kind<T>& a) {
    return reduce(a, plus);
}

/// Element `i` is the reduction over all `j` of `function(a[i], b[j])`.
template <class A, class B>
auto reduce_pairs(const Vector<A>& a, const Vector<B>& b, const auto& monoid,
                  const auto& function) {
    untyped::require_columns("reduce_pairs", a.array(), b.array());
    return reduce_rows(zip(a, b.transposed(), function), monoid);
}

inline Scalar<bool> any(const Matrix<bool>& a) {
    return reduce(a, logical_or);
}

inline Scalar<bool> all(const Matrix<bool>& a) {
    return reduce(a, logical_and);
}

// The place of the least or greatest element: the first, if several are equal. NaN counts as the
// opposite infinity. A place in the whole matrix is counted row by row.

#define YOKE_ALGEBRA_FIND(name, place, each, is_greatest)                        \
    template <Number T>                                                          \
    auto name(const Matrix<T>& a) {                                              \
        return Matrix<place>::wrap(                                              \
            untyped::find_extreme(a.array(), untyped::Each::each, is_greatest)); \
    }
YOKE_ALGEBRA_FIND(arg_min_rows, int, row, false)
YOKE_ALGEBRA_FIND(arg_max_rows, int, row, true)
YOKE_ALGEBRA_FIND(arg_min_columns, int, column, false)
YOKE_ALGEBRA_FIND(arg_max_columns, int, column, true)
YOKE_ALGEBRA_FIND(arg_min, Index, whole, false)
YOKE_ALGEBRA_FIND(arg_max, Index, whole, true)
#undef YOKE_ALGEBRA_FIND

/// Row `r` of the result is the reduction of the rows of `values` whose key is `r`: the product
/// with a matrix that has one entry in each column. Keys outside [0, key_count) are left out.
template <class T>
Matrix<T> reduce_by_key(const Vector<int>& keys, Index key_count, const Matrix<T>& values,
                        const auto& monoid) {
    return Matrix<T>::wrap(untyped::reduce_by_key(keys.array(), key_count, values.array(),
                                                  detail::reducer_of<T>(monoid)));
}

/// Element (i, j) is the reduction over k of `combine(a(i, k), b(k, j))`. One factor may be sparse.
/// Where a `mask` is given and false, the element is the reduction's identity.
template <template <class> class Left, class A, template <class> class Right, class B,
          class Combine = detail::Multiply, class Reduce = BuiltInMonoid,
          std::same_as<Matrix<bool>>... Mask>
    requires(sizeof...(Mask) <= 1)
auto product(const Left<A>& a, const Right<B>& b,
             const Semiring<Combine, Reduce>& semiring = plus_times, const Mask&... mask) {
    return Matrix<detail::result_t<Combine, A, B>>::wrap(
        untyped::product(detail::core_of(a), detail::core_of(b),
                         detail::semiring_of<A, B>(semiring), untyped::Array(mask.array()...)));
}

template <template <class> class Left, class A, template <class> class Right, class B,
          std::invocable<Traced<A>, Traced<B>> Combine>
auto product(const Left<A>& a, const Right<B>& b, const Combine& combine, const auto& monoid) {
    return product(a, b, Semiring{combine, monoid});
}

/// Whether an element of a scan takes in the one at its own place.
enum class Scan { inclusive, exclusive };

// Running reductions: along a vector, along each row, and down each column.

#define YOKE_ALGEBRA_SCAN(name, each)                                                     \
    template <class T>                                                                    \
    Matrix<T> name(const Matrix<T>& a, const auto& monoid, Scan kind = Scan::inclusive) { \
        return Matrix<T>::wrap(untyped::scan(a.array(), untyped::Each::each,              \
                                             detail::reducer_of<T>(monoid),               \
                                             kind == Scan::exclusive));                   \
    }
YOKE_ALGEBRA_SCAN(scan, whole)
YOKE_ALGEBRA_SCAN(scan_rows, row)
YOKE_ALGEBRA_SCAN(scan_columns, column)
#undef YOKE_ALGEBRA_SCAN

// Sorts are stable and rising, with NaN last.

/// The indices that would sort a vector.
template <Number K>
Vector<int> sorted_order(const Vector<K>& keys) {
    return Vector<int>::wrap(untyped::sorted_order(keys.array(), untyped::Each::whole));
}

/// The same for each row.
template <Number K>
Matrix<int> sorted_order_rows(const Matrix<K>& keys) {
    return Matrix<int>::wrap(untyped::sorted_order(keys.array(), untyped::Each::row));
}

/// The rows of `values` in the order of a column of keys, or its columns in that of a row.
template <Number K, class T>
Matrix<T> sort_by_key(const Vector<K>& keys, const Matrix<T>& values) {
    return Matrix<T>::wrap(
        untyped::sort_by_key(keys.array(), values.array(), untyped::Each::whole));
}

/// Each row of `values` in the order of that row of `keys`.
template <Number K, class T>
Matrix<T> sort_rows_by_key(const Matrix<K>& keys, const Matrix<T>& values) {
    return Matrix<T>::wrap(untyped::sort_by_key(keys.array(), values.array(), untyped::Each::row));
}

/// Starts computing the matrices by one plan, and stores them on the device.
template <class... T>
void evaluate(const Matrix<T>&... matrices) {
    untyped::evaluate(std::array{matrices.array()...});
}

/// What `evaluate` would do.
template <class... T>
Explanation explain(const Matrix<T>&... matrices) {
    return untyped::explain(std::array{matrices.array()...});
}

/// Replaces `state` by `step(state, round)` until that changes nothing, or throws Error after
/// `max_rounds`. Later rounds must change nothing either: a few may run before the host looks.
template <class T>
Matrix<T> fixed_point(const Matrix<T>& state, const auto& step, int max_rounds = 1'000'000) {
    const auto untyped_step = [&](const untyped::Array& array, int round) {
        const Matrix<T> next = step(Matrix<T>::wrap(array), round);
        return next.array();
    };
    return Matrix<T>::wrap(untyped::fixed_point(state.array(), untyped_step, max_rounds));
}

}  // namespace yoke::algebra
