// Operations on each element. A dimension of 1 is repeated to match the other operands.

#pragma once

#include <yoke/algebra/matrix.hpp>

namespace yoke::algebra {

namespace detail {

template <class F, class... Elements>
auto zip_as(const char* name, const F& function, const Matrix<Elements>&... matrices) {
    return Matrix<result_t<F, Elements...>>::wrap(
        untyped::zip(name, std::array{matrices.array()...}, erase<Elements...>(function)));
}

template <class T>
inline constexpr bool is_matrix = false;
template <class T>
inline constexpr bool is_matrix<Matrix<T>> = true;

/// Either operand may be the host's.
template <class A, class B>
auto zip_two(const char* name, const A& a, const B& b, const auto& function) {
    if constexpr (!is_matrix<A>) {
        return zip_as(
            name, [&](const auto& y) { return function(a, y); }, b);
    } else if constexpr (!is_matrix<B>) {
        return zip_as(
            name, [&](const auto& x) { return function(x, b); }, a);
    } else {
        return zip_as(name, function, a, b);
    }
}

}  // namespace detail

/// The matrix of `function(i, j)`. It is stored only if that pays.
template <class F>
auto generate(Index rows, Index columns, const F& function) {
    return Matrix<detail::result_t<F, int, int>>::wrap(
        untyped::generate({rows, columns}, detail::erase<int, int>(function)));
}

/// The vector of `function(i)`.
auto generate(Index size, const auto& function) {
    return generate(size, 1, [&](Value<int> i, Value<int>) { return function(i); });
}

/// Every element is `element`, and none is stored.
template <class T>
Matrix<T> filled(Index rows, Index columns, const T& element) {
    return generate(rows, columns, [&](auto, auto) { return element; });
}

template <class A>
auto map(const Matrix<A>& a, const auto& function) {
    return detail::zip_as("map", function, a);
}

template <class A, class B>
auto zip(const Matrix<A>& a, const Matrix<B>& b, const auto& function) {
    return detail::zip_as("zip", function, a, b);
}

template <class A, class B, class C>
auto zip(const Matrix<A>& a, const Matrix<B>& b, const Matrix<C>& c, const auto& function) {
    return detail::zip_as("zip", function, a, b, c);
}

/// Absent entries stay absent.
template <class A, class F>
auto map(const SparseMatrix<A>& a, const F& function) {
    return SparseMatrix<detail::result_t<F, A>>(
        untyped::zip(a.sparse(), {}, detail::erase<A>(function)));
}

/// The result has the entries of `a`, and `b` is needed only there.
template <class A, class B, class F>
auto zip(const SparseMatrix<A>& a, const Matrix<B>& b, const F& function) {
    return SparseMatrix<detail::result_t<F, A, B>>(
        untyped::zip(a.sparse(), {&b.array(), 1}, detail::erase<A, B>(function)));
}

/// The elements of `a` where `pattern` has entries.
template <class P, class A>
SparseMatrix<A> mask(const SparseMatrix<P>& pattern, const Matrix<A>& a) {
    return zip(pattern, a, [](const auto&, const auto& x) { return x; });
}

/// `a` where `condition` holds, and `b` elsewhere. Each is a matrix or one element.
template <class A, class B>
auto where(const Matrix<bool>& condition, const A& a, const B& b) {
    using detail::is_matrix, detail::zip_as;
    if constexpr (is_matrix<A> && is_matrix<B>) {
        return zip_as(
            "where", [](auto c, auto x, auto y) { return select(c, x, y); }, condition, a, b);
    } else if constexpr (is_matrix<A>) {
        return zip_as(
            "where", [&](auto c, auto x) { return select(c, x, b); }, condition, a);
    } else {
        return detail::zip_two("where", condition, b,
                               [&](auto c, auto y) { return select(c, a, y); });
    }
}

template <Number To, class From>
Matrix<To> cast(const Matrix<From>& a) {
    return detail::zip_as(
        "cast", [](auto x) { return cast<To>(x); }, a);
}

/// Row `i` of the result is row `indices[i]` of `a`, or the nearest that there is.
template <class T>
Matrix<T> gather(const Matrix<T>& a, const Vector<int>& indices) {
    const auto columns = generate(1, a.columns(), [](auto, auto j) { return j; });
    return detail::zip_as(
        "gather", [&](auto i, auto j) { return a.at(i, j); }, indices, columns);
}

#define YOKE_ALGEBRA_BINARY(name, title, expression)                                    \
    template <class A, class B>                                                         \
        requires(detail::is_matrix<A> && (detail::is_matrix<B> || Number<B>)) ||        \
                (Number<A> && detail::is_matrix<B>)                                     \
    auto name(const A& a, const B& b) {                                                 \
        return detail::zip_two(title, a, b, [](auto x, auto y) { return expression; }); \
    }
YOKE_ALGEBRA_BINARY(operator+, "add", (x + y))
YOKE_ALGEBRA_BINARY(operator-, "subtract", (x - y))
YOKE_ALGEBRA_BINARY(operator*, "multiply", (x * y))
YOKE_ALGEBRA_BINARY(operator/, "divide", (x / y))
YOKE_ALGEBRA_BINARY(operator%, "remainder", (x % y))
YOKE_ALGEBRA_BINARY(operator==, "equal", (x == y))
YOKE_ALGEBRA_BINARY(operator!=, "not_equal", (x != y))
YOKE_ALGEBRA_BINARY(operator<, "less", (x < y))
YOKE_ALGEBRA_BINARY(operator<=, "less_equal", (x <= y))
YOKE_ALGEBRA_BINARY(operator>, "greater", (x > y))
YOKE_ALGEBRA_BINARY(operator>=, "greater_equal", (x >= y))
YOKE_ALGEBRA_BINARY(operator&&, "and", (x && y))
YOKE_ALGEBRA_BINARY(operator||, "or", (x || y))
YOKE_ALGEBRA_BINARY(min, "min", (min(x, y)))
YOKE_ALGEBRA_BINARY(max, "max", (max(x, y)))
#undef YOKE_ALGEBRA_BINARY

#define YOKE_ALGEBRA_UNARY(name, title)                \
    template <class T>                                 \
    auto name(const Matrix<T>& a) {                    \
        return detail::zip_as(                         \
            title, [](auto x) { return name(x); }, a); \
    }
YOKE_ALGEBRA_UNARY(operator-, "negate")
YOKE_ALGEBRA_UNARY(operator!, "not")
YOKE_ALGEBRA_UNARY(abs, "abs")
YOKE_ALGEBRA_UNARY(sqrt, "sqrt")
YOKE_ALGEBRA_UNARY(exp, "exp")
YOKE_ALGEBRA_UNARY(log, "log")
#undef YOKE_ALGEBRA_UNARY

}  // namespace yoke::algebra
