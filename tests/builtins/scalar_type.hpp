#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

namespace yoke::compiler {

/// Holds any value of any OpenCL scalar type.
using Number = long double;

/// An OpenCL scalar type, modelled without the host's own conversions.
struct ScalarType {
    const char* name;
    int bits;
    bool is_signed;
    int fraction_bits = 0;  ///< Zero for an integer.

    bool is_real() const { return fraction_bits != 0; }
    Number greatest() const;
    Number least() const;

    /// For a real type, the gap between its values around `value`.
    Number spacing(Number value) const;

    /// For a real type, the value that a rounding function such as `floorl` picks.
    Number rounded(Number value, Number (*round)(Number)) const;

    /// Expects a value of this type.
    std::uint64_t encode(Number value) const;
    Number decode(std::uint64_t word) const;

    /// Limits, zeros, ties and the like.
    std::vector<Number> edges() const;

    /// The same seeded values on every call, both ordinary and from the whole range.
    std::vector<Number> samples(std::size_t count) const;

    friend std::ostream& operator<<(std::ostream& out, const ScalarType& type) {
        return out << type.name;
    }
};

inline constexpr ScalarType int_type{"int", 32, true};
inline constexpr ScalarType half_type{"half", 16, true, 10};
inline constexpr ScalarType float_type{"float", 32, true, 23};
inline constexpr ScalarType double_type{"double", 64, true, 52};

inline constexpr ScalarType real_types[] = {half_type, float_type, double_type};
inline constexpr ScalarType integer_types[] = {
    {"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
    int_type,          {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false},
};

}  // namespace yoke::compiler
