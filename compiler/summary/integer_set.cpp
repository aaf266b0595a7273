#include "compiler/summary/integer_set.hpp"

#include <utility>

namespace yoke::compiler {
namespace {

constexpr int max_propagation_rounds = 4;
constexpr std::size_t max_constraints = 64;

}  // namespace

VariableId IntegerSet::add_variable(Interval box) {
    if (box.empty()) {
        empty_ = true;
        box = {};
    }
    boxes_.push_back(box);
    return static_cast<VariableId>(boxes_.size() - 1);
}

Interval IntegerSet::box_range(const LinearForm& form) const {
    Interval sum = Interval::only(form.constant);
    for (const Term& term : form.terms) sum = sum + boxes_[term.variable].scaled(term.coefficient);
    return sum;
}

Interval IntegerSet::range_given(const LinearForm& form, const Constraint& constraint) const {
    Interval bounds{-unlimited, unlimited};
    Wide last_factor = 0;
    for (const Term& term : constraint.form.terms) {
        const Wide coefficient = form.coefficient(term.variable);
        if (coefficient == 0 || coefficient % term.coefficient != 0) continue;
        const Wide factor = coefficient / term.coefficient;
        if (factor == std::exchange(last_factor, factor)) continue;
        const Interval rest = box_range(add_scaled(form, -factor, constraint.form));
        bounds = intersection(bounds, rest + constraint.allowed.scaled(factor));
    }
    return bounds;
}

Interval IntegerSet::range(const LinearForm& form) const {
    Interval bounds = box_range(form);
    if (form.terms.size() < 2) return bounds;
    for (const Constraint& constraint : constraints_) {
        const Interval tighter = intersection(bounds, range_given(form, constraint));
        // Any answer holds for an empty set, and callers are spared an empty interval.
        if (!tighter.empty()) bounds = tighter;
    }
    return bounds;
}

LinearForm IntegerSet::simplified(LinearForm form) const {
    std::erase_if(form.terms, [&](const Term& term) {
        const Interval& box = boxes_[term.variable];
        if (!box.single()) return false;
        form.constant = checked(form.constant + checked_product(term.coefficient, box.low));
        return true;
    });
    return form;
}

void IntegerSet::restrict(const LinearForm& form, Interval allowed) {
    if (!empty_ && record(form, allowed)) propagate();
}

/// Returns whether the set may have shrunk.
bool IntegerSet::record(const LinearForm& form, Interval allowed) {
    const Interval possible = box_range(form);
    if (allowed.contains(possible)) return false;
    allowed = intersection(allowed, possible);
    empty_ |= allowed.empty();
    if (empty_) return false;

    LinearForm primitive = simplified(form);
    const Wide divisor = primitive.content() * (primitive.terms.front().coefficient < 0 ? -1 : 1);
    allowed = allowed.shifted(-std::exchange(primitive.constant, 0)).unscaled(divisor);
    for (Term& term : primitive.terms) term.coefficient /= divisor;

    const auto same = std::ranges::find(constraints_, primitive, &Constraint::form);
    if (same != constraints_.end()) allowed = intersection(allowed, same->allowed);
    empty_ = allowed.empty();
    if (empty_) return false;

    if (primitive.terms.size() == 1) {
        boxes_[primitive.terms.front().variable] = allowed;
    } else if (same != constraints_.end()) {
        same->allowed = allowed;
    } else {
        if (constraints_.size() == max_constraints) throw TooComplex{};
        constraints_.push_back({std::move(primitive), allowed});
    }
    return true;
}

void IntegerSet::propagate() {
    bool changed = true;
    for (int round = 0; changed && round < max_propagation_rounds; ++round) {
        changed = false;
        for (const Constraint& constraint : constraints_) {
            changed |= tighten_boxes(constraint);
            if (empty_) return;
        }
    }
}

bool IntegerSet::tighten_boxes(const Constraint& constraint) {
    const Interval total = box_range(constraint.form);
    bool changed = false;
    for (const auto& [coefficient, variable] : constraint.form.terms) {
        const Interval own = boxes_[variable].scaled(coefficient);
        const Interval room =
            constraint.allowed - Interval{total.low - own.low, total.high - own.high};
        if (room.contains(own)) continue;
        const Interval tighter = intersection(boxes_[variable], room.unscaled(coefficient));
        empty_ = tighter.empty();
        if (empty_) return false;
        boxes_[variable] = tighter;
        changed = true;
    }
    return changed;
}

std::vector<Constraint> IntegerSet::take_constraints() {
    return std::exchange(constraints_, {});
}

void IntegerSet::tidy() {
    for (const Constraint& constraint : take_constraints()) {
        restrict(constraint.form, constraint.allowed);
    }
    for (auto place = constraints_.begin(); place != constraints_.end();) {
        Constraint candidate = std::move(*place);
        place = constraints_.erase(place);
        if (candidate.allowed.contains(range(candidate.form))) continue;
        place = constraints_.insert(place, std::move(candidate)) + 1;
    }
}

}  // namespace yoke::compiler
