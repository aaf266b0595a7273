#pragma once

#include "compiler/summary/case.hpp"

namespace yoke::compiler {

enum class Sign { is_signed, is_unsigned };

/// Machine arithmetic of one width, on the linear forms of a case.
///
/// A *word* is a form that equals the machine's value modulo 2^width, so sums and products need no
/// thought about overflow. A *number* is a form that equals it outright, as signed or as unsigned.
class WordArithmetic {
public:
    WordArithmetic(Case& current, unsigned width) : case_(current), width_(width) {}

    LinearForm any_word();
    /// An equal word with small coefficients.
    LinearForm reduce(LinearForm word);
    /// Forks where the word wraps for some points of the case only.
    LinearForm number(const LinearForm& word, Sign sign);

    // These take words.
    LinearForm multiply(const LinearForm& left, const LinearForm& right);
    LinearForm bit_and(const LinearForm& left, const LinearForm& right);

    // These take numbers.
    /// Rounds towards zero.
    Division divide(const LinearForm& dividend, const LinearForm& divisor);
    LinearForm minimum(const LinearForm& left, const LinearForm& right);
    LinearForm maximum(const LinearForm& left, const LinearForm& right);
    LinearForm shift_left(const LinearForm& word, const LinearForm& amount);
    LinearForm shift_right(const LinearForm& number, const LinearForm& amount);

private:
    Interval range(const LinearForm& form) const { return case_.set().range(form); }
    Wide modulus() const { return power_of_two(width_); }
    Wide signed_residue(Wide value) const;
    LinearForm mask(const LinearForm& word, Wide bits);
    Division divide_by_constant(const LinearForm& dividend, Wide divisor);
    std::optional<unsigned> shift_amount(const LinearForm& amount);

    Case& case_;
    unsigned width_;
};

}  // namespace yoke::compiler
