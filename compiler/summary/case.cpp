#include "compiler/summary/case.hpp"

namespace yoke::compiler {

bool Choices::choose() {
    if (position_ == trail_.size()) trail_.emplace_back();
    return trail_[position_++].answer;
}

bool Choices::advance() {
    position_ = 0;
    while (!trail_.empty() && trail_.back().is_last) trail_.pop_back();
    if (trail_.empty()) return false;
    trail_.back() = {.answer = false, .is_last = true};
    return true;
}

LinearForm Case::variable(const Interval& box) {
    if (box.single()) return {box.low};
    return LinearForm::of(set_.add_variable(box));
}

LinearForm Case::opaque(const Interval& box) {
    LinearForm form = variable(box);
    make_opaque(form);
    return form;
}

void Case::make_opaque(const LinearForm& variable) {
    if (variable.is_constant()) return;
    const VariableId id = variable.terms.front().variable;
    opaque_variables_.insert(std::ranges::upper_bound(opaque_variables_, id), id);
}

bool Case::is_opaque(const LinearForm& form) const {
    return std::ranges::any_of(form.terms, [&](const Term& term) {
        return std::ranges::binary_search(opaque_variables_, term.variable);
    });
}

void Case::assume(const LinearForm& form, const Interval& allowed) {
    if (is_opaque(form) && !allowed.contains(set_.range(form))) lose_exactness();
    set_.restrict(form, allowed);
}

std::optional<bool> Case::is_non_negative(const LinearForm& form) {
    const Interval range = set_.range(form);
    if (range.low >= 0 || abandoned()) return true;
    if (range.high < 0) return false;
    if (!may_fork_) return std::nullopt;
    const bool answer = choices_.choose();
    assume(form, answer ? Interval::at_least(0) : Interval::at_most(-1));
    return answer;
}

std::optional<bool> Case::is_zero(const LinearForm& form) {
    const std::optional<bool> from_above = is_non_negative(form);
    if (from_above == false) return false;
    const std::optional<bool> from_below = is_non_negative(form * -1);
    if (from_below == false) return false;
    if (from_above && from_below) return true;
    return std::nullopt;
}

Division Case::divide(const LinearForm& dividend, Wide divisor) {
    const Division parts = split_multiples(set_.simplified(dividend), divisor);
    Division rest = divide_irregular(parts.remainder, divisor);
    return {parts.quotient + rest.quotient, std::move(rest.remainder)};
}

Division Case::divide_irregular(const LinearForm& dividend, Wide divisor) {
    // `id / width` and `id % width` must share their variables.
    for (const KnownDivision& known : divisions_) {
        if (known.divisor == divisor && known.dividend == dividend) return known.result;
    }
    const Interval range = set_.range(dividend);
    const Interval quotients{floor_div(range.low, divisor), floor_div(range.high, divisor)};
    if (quotients.single()) return {{quotients.low}, dividend - quotients.low * divisor};

    const auto fresh = [&](const Interval& box) {
        return is_opaque(dividend) ? opaque(box) : variable(box);
    };
    // The remainder keeps the dividend's alignment.
    const Wide unit = common_divisor(dividend.content(), divisor);
    const Wide phase = dividend.constant - floor_div(dividend.constant, unit) * unit;
    Division result{fresh(quotients), fresh({0, divisor / unit - 1}) * unit + phase};
    define(dividend - result.quotient * divisor - result.remainder, Interval::only(0));
    divisions_.push_back({dividend, divisor, result});
    return result;
}

}  // namespace yoke::compiler
