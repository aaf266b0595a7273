#pragma once

#include <array>
#include <string_view>
#include <yoke/blas/untyped.hpp>

namespace yoke::blas {

using untyped::Scalar;

/// In the order of `Precision`.
inline constexpr std::array<std::string_view, 5> precision_names{
    "half", "single", "double", "complex-single", "complex-double"};

constexpr bool is_complex(Precision precision) {
    return precision == Precision::complex_f32 || precision == Precision::complex_f64;
}

inline bool is_double(Precision precision) {
    return precision == Precision::f64 || precision == Precision::complex_f64;
}

inline Index parts_of(Precision precision) {
    return is_complex(precision) ? 2 : 1;
}

/// Of a real number that a kernel computes with.
inline Index real_bytes(Precision precision) {
    return is_double(precision) ? 8 : 4;
}

inline Index stored_real_bytes(Precision precision) {
    return precision == Precision::f16 ? 2 : real_bytes(precision);
}

inline Index element_bytes(Precision precision) {
    return stored_real_bytes(precision) * parts_of(precision);
}

/// As a kernel will see it.
inline Scalar narrowed(Scalar x, Precision precision) {
    if (!is_complex(precision)) x.imag(0);
    return is_double(precision) ? x : Scalar(std::complex<float>(x));
}

inline Index divided_up(Index count, Index unit) {
    return (count + unit - 1) / unit;
}

inline Index rounded_up(Index count, Index unit) {
    return divided_up(count, unit) * unit;
}

}  // namespace yoke::blas
