// The operators of reductions and products.

#pragma once

#include <limits>
#include <yoke/algebra/elements.hpp>

namespace yoke::algebra {

/// `merge` must be associative, and commutative too except in a scan. Merging with `identity`
/// must change nothing.
template <class T, class Merge>
struct Monoid {
    T identity;
    Merge merge;
};
template <class T, class Merge>
Monoid(T, Merge) -> Monoid<T, Merge>;

/// A monoid that works on each number of any element.
struct BuiltInMonoid {
    untyped::Reducer::Kind kind;
};

inline constexpr BuiltInMonoid plus{untyped::Reducer::Kind::plus};
inline constexpr BuiltInMonoid times{untyped::Reducer::Kind::times};
// These two pass over NaN.
inline constexpr BuiltInMonoid minimum{untyped::Reducer::Kind::minimum};
inline constexpr BuiltInMonoid maximum{untyped::Reducer::Kind::maximum};
inline constexpr BuiltInMonoid logical_or{untyped::Reducer::Kind::logical_or};
inline constexpr BuiltInMonoid logical_and{untyped::Reducer::Kind::logical_and};

/// The identity of `minimum`: for an integer, its greatest value.
template <Number T>
inline constexpr T infinity =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                         : std::numeric_limits<T>::max();

template <class Combine, class Reduce>
struct Semiring {
    Combine combine;
    Reduce reduce;
};
template <class Combine, class Reduce>
Semiring(Combine, Reduce) -> Semiring<Combine, Reduce>;

namespace detail {

struct Multiply {
    auto operator()(const auto& a, const auto& b) const { return a * b; }
};

/// A sum in which an integer's stand-in for an infinity stays one.
template <bool is_positive>
struct AddLengths {
    auto operator()(auto a, auto b) const { return absorbed(a, absorbed(b, a + b)); }

    template <class T>
    static constexpr T far = is_positive                   ? infinity<T>
                             : std::is_floating_point_v<T> ? -infinity<T>
                                                           : std::numeric_limits<T>::lowest();

    /// An unsigned type's least value is a length like any other.
    template <class T, class Sum>
    static Value<Sum> absorbed(Value<T> length, Value<Sum> sum) {
        if constexpr (std::is_floating_point_v<T> || far<T> == 0 || std::is_same_v<T, bool>) {
            return sum;
        } else {
            return select(length == literal(far<T>), literal(far<Sum>), sum);
        }
    }
};

struct Both {
    auto operator()(auto a, auto b) const { return a && b; }
};

struct Lesser {
    auto operator()(auto a, auto b) const { return min(a, b); }
};

struct SquaredDifference {
    auto operator()(auto a, auto b) const { return (a - b) * (a - b); }
};

template <class T>
untyped::Reducer reducer_of(BuiltInMonoid monoid) {
    return {monoid.kind};
}

template <class T, class Identity, class Merge>
untyped::Reducer reducer_of(const Monoid<Identity, Merge>& monoid) {
    return {untyped::Reducer::Kind::custom, terms_of(static_cast<T>(monoid.identity)),
            erase<T, T>(monoid.merge)};
}

template <class A, class B, class Combine, class Reduce>
untyped::Semiring semiring_of(const Semiring<Combine, Reduce>& semiring) {
    return {erase<A, B>(semiring.combine),
            std::is_same_v<Combine, Multiply> && std::is_same_v<A, B> && Number<A>,
            reducer_of<result_t<Combine, A, B>>(semiring.reduce)};
}

}  // namespace detail

inline constexpr Semiring plus_times{detail::Multiply{}, plus};
inline constexpr Semiring min_plus{detail::AddLengths<true>{}, minimum};
inline constexpr Semiring max_plus{detail::AddLengths<false>{}, maximum};
inline constexpr Semiring max_times{detail::Multiply{}, maximum};
inline constexpr Semiring max_min{detail::Lesser{}, maximum};
inline constexpr Semiring or_and{detail::Both{}, logical_or};
inline constexpr Semiring squared_distance{detail::SquaredDifference{}, plus};

}  // namespace yoke::algebra
