#pragma once

#include <cstdint>
#include <vector>

#include "compiler/summary/interval.hpp"

namespace yoke::compiler {

using VariableId = std::uint32_t;

struct Term {
    Wide coefficient = 0;
    VariableId variable = 0;

    bool operator==(const Term&) const = default;
};

/// `constant + sum(coefficient * variable)`. Terms are in order of variable, and none is zero.
struct LinearForm {
    Wide constant = 0;
    std::vector<Term> terms;

    static LinearForm of(VariableId variable) { return {0, {{1, variable}}}; }

    bool is_constant() const { return terms.empty(); }
    Wide coefficient(VariableId variable) const;
    /// The greatest common divisor of the coefficients.
    Wide content() const;
    LinearForm without(VariableId variable) const;

    bool operator==(const LinearForm&) const = default;
};

/// `base + factor * addend`
LinearForm add_scaled(const LinearForm& base, Wide factor, const LinearForm& addend);

inline LinearForm operator+(const LinearForm& left, const LinearForm& right) {
    return add_scaled(left, 1, right);
}
inline LinearForm operator-(const LinearForm& left, const LinearForm& right) {
    return add_scaled(left, -1, right);
}
inline LinearForm operator*(const LinearForm& form, Wide factor) {
    return add_scaled({}, factor, form);
}
inline LinearForm operator+(LinearForm form, Wide amount) {
    form.constant = checked(form.constant + amount);
    return form;
}
inline LinearForm operator-(const LinearForm& form, Wide amount) {
    return form + -amount;
}

/// A form is `divisor * quotient + remainder`.
struct Division {
    LinearForm quotient;
    LinearForm remainder;
};

/// Takes the terms that `divisor` divides into the quotient, and leaves the rest.
Division split_multiples(const LinearForm& form, Wide divisor);

}  // namespace yoke::compiler
