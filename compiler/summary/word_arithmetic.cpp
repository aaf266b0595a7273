#include "compiler/summary/word_arithmetic.hpp"

#include <bit>
#include <cstdint>

namespace yoke::compiler {
namespace {

constexpr std::size_t max_terms = 16;
/// A word that may wrap more often than this is taken to have any value.
constexpr Wide max_wraps = 2;
/// Words that stray further from zero are hashes, and would overflow the arithmetic on bounds.
constexpr Wide max_term_size = power_of_two(80);
constexpr int max_mask_runs = 3;

Wide reach_of(const Interval& range) {
    return std::max(-range.low, range.high);
}

bool product_is_small(Wide left, Wide right) {
    Wide product = 0;
    return !__builtin_mul_overflow(left, right, &product) && product <= max_term_size;
}

/// The largest power of two that is known to divide a form with some terms.
Wide alignment_of(const LinearForm& form) {
    const Wide divisor = common_divisor(form.content(), form.constant);
    return divisor & -divisor;
}

}  // namespace

LinearForm WordArithmetic::any_word() {
    return case_.opaque(width_ == 1 ? Interval{0, 1} : Interval{-modulus() / 2, modulus() / 2 - 1});
}

Wide WordArithmetic::signed_residue(Wide value) const {
    const Wide half = modulus() / 2;
    return ((value + half) & (modulus() - 1)) - half;
}

LinearForm WordArithmetic::reduce(LinearForm word) {
    for (Term& term : word.terms) {
        if (magnitude(term.coefficient) > modulus() / 2) {
            term.coefficient = signed_residue(term.coefficient);
        }
        const Wide reach = reach_of(case_.set().box(term.variable));
        if (!product_is_small(magnitude(term.coefficient), reach)) return any_word();
    }
    std::erase_if(word.terms, [](const Term& term) { return term.coefficient == 0; });
    if (word.terms.size() > max_terms) return any_word();
    word = case_.set().simplified(std::move(word));
    word.constant = signed_residue(word.constant);
    return word;
}

LinearForm WordArithmetic::number(const LinearForm& word, Sign sign) {
    const Wide lowest = sign == Sign::is_signed ? -modulus() / 2 : 0;
    const Interval representable{lowest, lowest + modulus() - 1};
    LinearForm value = case_.set().simplified(word);
    if (representable.contains(case_.set().box_range(value))) return value;

    const Interval bounds = range(value).shifted(-lowest);
    const Interval wraps{bounds.low >> width_, bounds.high >> width_};
    if (!wraps.single() &&
        (wraps.count() > max_wraps + 1 || case_.is_opaque(value) || !case_.may_fork())) {
        // Wrapping leaves the low bits alone.
        const Wide unit = std::min(value.content() & -value.content(), modulus() / 2);
        return case_.opaque(representable.unscaled(unit)) * unit + (value.constant & (unit - 1));
    }
    Wide wrap = wraps.low;
    while (wrap < wraps.high && *case_.is_non_negative(value - (lowest + (wrap + 1) * modulus()))) {
        ++wrap;
    }
    return value - wrap * modulus();
}

LinearForm WordArithmetic::multiply(const LinearForm& left, const LinearForm& right) {
    if (left.is_constant() && !right.is_constant()) return multiply(right, left);
    if (right.is_constant()) {
        const auto times = [&](Wide value) {
            return signed_residue(static_cast<std::uint64_t>(value) *
                                  static_cast<std::uint64_t>(right.constant));
        };
        LinearForm product = left;
        product.constant = times(product.constant);
        for (Term& term : product.terms) term.coefficient = times(term.coefficient);
        return product;
    }
    const Interval first = range(left);
    const Interval second = range(right);
    if (!product_is_small(reach_of(first), reach_of(second))) return any_word();
    return case_.opaque(hull(first.scaled(second.low), first.scaled(second.high)));
}

/// Adds up the word's fields under each run of set bits.
LinearForm WordArithmetic::mask(const LinearForm& word, Wide bits) {
    auto rest = static_cast<std::uint64_t>(bits & (modulus() - 1));
    if (std::popcount(rest & ~(rest << 1)) > max_mask_runs) return case_.opaque({0, rest});

    LinearForm masked;
    LinearForm upper = word;
    for (unsigned position = 0; rest != 0;) {
        const bool kept = (rest & 1) != 0;
        const unsigned length = kept ? std::countr_one(rest) : std::countr_zero(rest);
        if (position + length == width_) return add_scaled(masked, power_of_two(position), upper);
        Division field = case_.divide(upper, power_of_two(length));
        if (kept) masked = add_scaled(masked, power_of_two(position), field.remainder);
        upper = std::move(field.quotient);
        position += length;
        rest >>= length;
    }
    return masked;
}

LinearForm WordArithmetic::bit_and(const LinearForm& left, const LinearForm& right) {
    if (left.is_constant() && right.is_constant()) return {left.constant & right.constant};
    if (right.is_constant()) return mask(left, right.constant);
    if (left.is_constant()) return mask(right, left.constant);

    const Interval first = range(left);
    const Interval second = range(right);
    if (first.low >= 0 && first.high < alignment_of(right)) return {};
    if (second.low >= 0 && second.high < alignment_of(left)) return {};
    if (first.low < 0 && second.low < 0) return any_word();
    return case_.opaque({0, std::min(first.low < 0 ? unlimited : first.high,
                                     second.low < 0 ? unlimited : second.high)});
}

Division WordArithmetic::divide_by_constant(const LinearForm& dividend, Wide divisor) {
    const Wide size = magnitude(divisor);
    const Wide direction = divisor < 0 ? -1 : 1;
    const bool is_data = case_.is_opaque(dividend);
    const Interval bounds = range(dividend);
    const std::optional<bool> non_negative = is_data && bounds.low < 0 && bounds.high >= 0
                                                 ? std::nullopt
                                                 : case_.is_non_negative(dividend);
    if (!non_negative) {
        return {case_.opaque({bounds.low / size, bounds.high / size}) * direction,
                case_.opaque(intersection(bounds, {1 - size, size - 1}))};
    }
    const Wide sign = *non_negative ? 1 : -1;
    const Division result = case_.divide(dividend * sign, size);
    return {result.quotient * (sign * direction), result.remainder * sign};
}

Division WordArithmetic::divide(const LinearForm& dividend, const LinearForm& divisor) {
    const Interval top = range(dividend);
    const Interval bottom = range(divisor);
    const bool may_overflow = top.low <= -modulus() / 2 && bottom.contains(Interval::only(-1));
    if (may_overflow || bottom.contains(Interval::only(0))) return {any_word(), any_word()};
    if (bottom.single()) return divide_by_constant(dividend, bottom.low);

    const Interval quotients =
        hull(hull(Interval::only(top.low / bottom.low), Interval::only(top.low / bottom.high)),
             hull(Interval::only(top.high / bottom.low), Interval::only(top.high / bottom.high)));
    const Wide largest = reach_of(bottom) - 1;
    return {case_.opaque(quotients),
            case_.opaque(intersection(hull(top, {}), {-largest, largest}))};
}

LinearForm WordArithmetic::minimum(const LinearForm& left, const LinearForm& right) {
    const LinearForm excess = left - right;
    const Interval difference = range(excess);
    if (difference.low >= 0) return right;
    if (difference.high <= 0) return left;
    if (case_.may_fork() && !case_.is_opaque(excess)) {
        return *case_.is_non_negative(excess) ? right : left;
    }
    const Interval first = range(left);
    const Interval second = range(right);
    return case_.opaque({std::min(first.low, second.low), std::min(first.high, second.high)});
}

LinearForm WordArithmetic::maximum(const LinearForm& left, const LinearForm& right) {
    return minimum(left * -1, right * -1) * -1;
}

/// Forks once for each amount, as in `1 << stage`.
std::optional<unsigned> WordArithmetic::shift_amount(const LinearForm& amount) {
    Interval bounds = range(amount);
    if (!Interval{0, width_ - 1}.contains(bounds)) return std::nullopt;
    while (!bounds.single()) {
        if (!case_.may_fork() || case_.is_opaque(amount)) return std::nullopt;
        const Wide middle = (bounds.low + bounds.high + 1) / 2;
        if (*case_.is_non_negative(amount - middle)) {
            bounds.low = middle;
        } else {
            bounds.high = middle - 1;
        }
    }
    return static_cast<unsigned>(bounds.low);
}

LinearForm WordArithmetic::shift_left(const LinearForm& word, const LinearForm& amount) {
    const std::optional<unsigned> bits = shift_amount(amount);
    return bits ? multiply(word, {power_of_two(*bits)}) : any_word();
}

LinearForm WordArithmetic::shift_right(const LinearForm& number, const LinearForm& amount) {
    if (const std::optional<unsigned> bits = shift_amount(amount)) {
        return case_.divide(number, power_of_two(*bits)).quotient;
    }
    if (!Interval{0, width_ - 1}.contains(range(amount))) return any_word();
    return case_.opaque(hull(range(number), {}));
}

}  // namespace yoke::compiler
