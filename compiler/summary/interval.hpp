#pragma once

#include <algorithm>

namespace yoke::compiler {

/// Holds any sum of a few products of machine words, so that wrapping can be reasoned about.
__extension__ using Wide = __int128;

/// Thrown when evaluation passes one of its limits. The caller then assumes the worst.
struct TooComplex {};

constexpr Wide power_of_two(unsigned exponent) {
    return Wide{1} << exponent;
}

/// No finite value may come near this.
constexpr Wide unlimited = power_of_two(124);

inline Wide magnitude(Wide value) {
    return value < 0 ? -value : value;
}

/// Throws rather than return a value that a few more additions could overflow.
inline Wide checked(Wide value) {
    if (value > unlimited / 4 || value < -unlimited / 4) throw TooComplex{};
    return value;
}

inline Wide checked_product(Wide left, Wide right) {
    Wide product = 0;
    if (__builtin_mul_overflow(left, right, &product)) throw TooComplex{};
    return checked(product);
}

inline Wide floor_div(Wide dividend, Wide divisor) {
    if (divisor == 1) return dividend;
    const Wide quotient = dividend / divisor;
    return quotient * divisor != dividend && (dividend < 0) != (divisor < 0) ? quotient - 1
                                                                             : quotient;
}

inline Wide ceil_div(Wide dividend, Wide divisor) {
    return -floor_div(-dividend, divisor);
}

inline Wide common_divisor(Wide left, Wide right) {
    while (right != 0) {
        const Wide rest = left % right;
        left = right;
        right = rest;
    }
    return magnitude(left);
}

/// The integers from `low` to `high`. Both are included, which keeps negation symmetric.
struct Interval {
    Wide low = 0;
    Wide high = 0;

    static Interval at_least(Wide low) { return {low, unlimited}; }
    static Interval at_most(Wide high) { return {-unlimited, high}; }
    static Interval only(Wide value) { return {value, value}; }

    bool empty() const { return low > high; }
    bool single() const { return low == high; }
    Wide count() const { return high - low + 1; }
    bool contains(const Interval& other) const { return low <= other.low && other.high <= high; }

    Interval shifted(Wide amount) const { return {low + amount, high + amount}; }
    Interval scaled(Wide factor) const {
        const Wide from = checked_product(low, factor);
        const Wide to = checked_product(high, factor);
        return factor < 0 ? Interval{to, from} : Interval{from, to};
    }
    /// The integers whose product with `factor` lies in this interval.
    Interval unscaled(Wide factor) const {
        if (factor < 0) return {ceil_div(high, factor), floor_div(low, factor)};
        return {ceil_div(low, factor), floor_div(high, factor)};
    }

    friend Interval operator+(const Interval& left, const Interval& right) {
        return {checked(left.low + right.low), checked(left.high + right.high)};
    }
    friend Interval operator-(const Interval& left, const Interval& right) {
        return left + Interval{-right.high, -right.low};
    }
    friend Interval intersection(const Interval& left, const Interval& right) {
        return {std::max(left.low, right.low), std::min(left.high, right.high)};
    }
    friend Interval hull(const Interval& left, const Interval& right) {
        return {std::min(left.low, right.low), std::max(left.high, right.high)};
    }
};

}  // namespace yoke::compiler
