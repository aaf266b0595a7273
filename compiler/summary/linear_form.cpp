#include "compiler/summary/linear_form.hpp"

namespace yoke::compiler {

Wide LinearForm::coefficient(VariableId variable) const {
    const auto term = std::ranges::find(terms, variable, &Term::variable);
    return term == terms.end() ? 0 : term->coefficient;
}

Wide LinearForm::content() const {
    Wide divisor = 0;
    for (const Term& term : terms) divisor = common_divisor(term.coefficient, divisor);
    return divisor;
}

LinearForm LinearForm::without(VariableId variable) const {
    LinearForm rest = *this;
    std::erase_if(rest.terms, [&](const Term& term) { return term.variable == variable; });
    return rest;
}

LinearForm add_scaled(const LinearForm& base, Wide factor, const LinearForm& addend) {
    LinearForm sum{checked(base.constant + checked_product(factor, addend.constant))};
    sum.terms.reserve(base.terms.size() + addend.terms.size());
    auto next = base.terms.begin();
    for (const auto& [coefficient, variable] : addend.terms) {
        while (next != base.terms.end() && next->variable < variable) sum.terms.push_back(*next++);
        Wide total = checked_product(factor, coefficient);
        if (next != base.terms.end() && next->variable == variable) total += next++->coefficient;
        if (total != 0) sum.terms.push_back({checked(total), variable});
    }
    sum.terms.insert(sum.terms.end(), next, base.terms.end());
    return sum;
}

Division split_multiples(const LinearForm& form, Wide divisor) {
    Division parts{{}, {form.constant}};
    for (const Term& term : form.terms) {
        if (term.coefficient % divisor == 0) {
            parts.quotient.terms.push_back({term.coefficient / divisor, term.variable});
        } else {
            parts.remainder.terms.push_back(term);
        }
    }
    return parts;
}

}  // namespace yoke::compiler
