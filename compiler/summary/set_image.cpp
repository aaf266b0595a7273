// The image of a box is a lattice. So constraints are first removed by exact changes of variable,
// then by cutting the set into boxes, and as a last resort by being ignored.

#include "compiler/summary/set_image.hpp"

#include <optional>

namespace yoke::compiler {
namespace {

constexpr int max_rewrites = 32;
constexpr int max_cuts = 96;
/// A constraint is cut along a variable only if no more values than this leave it undecided.
constexpr Wide max_boundary = 8;

struct Problem {
    IntegerSet set;
    LinearForm form;
    Interval bounds;
};

void substitute(Problem& problem, const std::vector<Constraint>& constraints, VariableId variable,
                const LinearForm& value) {
    const auto replaced = [&](const LinearForm& form) {
        return add_scaled(form.without(variable), form.coefficient(variable), value);
    };
    problem.form = replaced(problem.form);
    for (const Constraint& old : constraints) problem.set.restrict(replaced(old.form), old.allowed);
}

/// Where every form has `ratio * outer + inner` and that sum has no gaps, it becomes one variable.
/// This is how a group id and a local id become a global id.
bool fuse(Problem& problem, const Term& outer, const Term& inner) {
    if (outer.variable == inner.variable || outer.coefficient % inner.coefficient != 0)
        return false;
    const Wide ratio = outer.coefficient / inner.coefficient;
    IntegerSet& set = problem.set;
    if (set.box(inner.variable).count() < magnitude(ratio)) return false;
    const auto in_step = [&](const LinearForm& form) {
        return form.coefficient(outer.variable) ==
               checked_product(ratio, form.coefficient(inner.variable));
    };
    if (!in_step(problem.form)) return false;
    if (!std::ranges::all_of(set.constraints(), in_step, &Constraint::form)) return false;

    set.reset_box(inner.variable, set.box(outer.variable).scaled(ratio) + set.box(inner.variable));
    substitute(problem, set.take_constraints(), outer.variable, {});
    return true;
}

bool fuse_variables(Problem& problem) {
    for (const Constraint& constraint : problem.set.constraints()) {
        for (const Term outer : constraint.form.terms) {
            for (const Term inner : constraint.form.terms) {
                if (fuse(problem, outer, inner)) return true;
            }
        }
    }
    return false;
}

/// `divisor * high + low` in a narrow range can leave `high` one value, and so be two constraints.
bool separate_digits(Problem& problem) {
    IntegerSet& set = problem.set;
    for (const Constraint& constraint : set.constraints()) {
        for (const Term& term : constraint.form.terms) {
            const Wide divisor = magnitude(term.coefficient);
            const auto [high, low] = split_multiples(constraint.form, divisor);
            if (low.is_constant()) continue;
            const Interval digit = (constraint.allowed - set.box_range(low)).unscaled(divisor);
            if (digit.count() > 1) continue;

            const Constraint old = constraint;
            std::vector<Constraint> rest = set.take_constraints();
            std::erase_if(rest, [&](const Constraint& other) { return other.form == old.form; });
            set.restrict(high, digit);
            set.restrict(low, old.allowed.shifted(-checked_product(digit.low, divisor)));
            for (const Constraint& other : rest) set.restrict(other.form, other.allowed);
            return true;
        }
    }
    return false;
}

/// Solves an equation for its widest variable, which turns a dividend into quotient and remainder.
bool solve_equation(Problem& problem) {
    IntegerSet& set = problem.set;
    for (const Constraint& equation : set.constraints()) {
        if (!equation.allowed.single()) continue;
        const Term widest = std::ranges::max(equation.form.terms, {}, [&](const Term& term) {
            return magnitude(term.coefficient) == 1 ? set.box(term.variable).count() : 0;
        });
        if (magnitude(widest.coefficient) != 1) continue;
        const LinearForm value =
            (equation.form.without(widest.variable) - equation.allowed.low) * -widest.coefficient;
        std::vector<Constraint> constraints = set.take_constraints();
        constraints.push_back({LinearForm::of(widest.variable), set.box(widest.variable)});
        substitute(problem, constraints, widest.variable, value);
        return true;
    }
    return false;
}

/// The end of a variable's box that suits every constraint best, if they agree on one.
std::optional<Wide> best_value(const IntegerSet& set, VariableId variable) {
    bool wants_high = false;
    bool wants_low = false;
    for (const auto& [form, allowed] : set.constraints()) {
        const Wide coefficient = form.coefficient(variable);
        if (coefficient == 0) continue;
        const Interval possible = set.box_range(form);
        if (allowed.low > possible.low) (coefficient > 0 ? wants_high : wants_low) = true;
        if (allowed.high < possible.high) (coefficient > 0 ? wants_low : wants_high) = true;
    }
    if (wants_high && wants_low) return std::nullopt;
    return wants_high ? set.box(variable).high : set.box(variable).low;
}

/// A variable that the form does not use needs only one value that satisfies the constraints.
bool settle_unused_variable(Problem& problem) {
    for (const Constraint& constraint : problem.set.constraints()) {
        for (const Term& term : constraint.form.terms) {
            if (problem.form.coefficient(term.variable) != 0) continue;
            if (problem.set.box(term.variable).single()) continue;
            if (const std::optional<Wide> value = best_value(problem.set, term.variable)) {
                problem.set.restrict(LinearForm::of(term.variable), Interval::only(*value));
                return true;
            }
        }
    }
    return false;
}

void simplify(Problem& problem) {
    for (int round = 0; round < max_rewrites; ++round) {
        problem.set.tidy();
        if (problem.set.empty()) return;
        problem.form = problem.set.simplified(std::move(problem.form));
        problem.bounds = intersection(problem.bounds, problem.set.range(problem.form));
        if (!fuse_variables(problem) && !separate_digits(problem) && !solve_equation(problem) &&
            !settle_unused_variable(problem)) {
            return;
        }
    }
}

struct Cut {
    VariableId variable = 0;
    Wide last_below = 0;
    Wide boundary = 0;  ///< How many of the variable's values leave the constraint undecided.
};

Cut cut_along(const IntegerSet& set, const Constraint& constraint, const Term& term) {
    const Interval& box = set.box(term.variable);
    const Interval rest = set.box_range(constraint.form.without(term.variable));
    const Interval room{constraint.allowed.low - rest.low, constraint.allowed.high - rest.high};
    const Interval safe = intersection(box, room.unscaled(term.coefficient));
    if (safe.empty()) return {term.variable, floor_div(box.low + box.high, 2), box.count()};
    return {term.variable, safe.low > box.low ? safe.low - 1 : safe.high,
            box.count() - safe.count()};
}

std::optional<Cut> best_cut(const IntegerSet& set) {
    std::optional<Cut> best;
    for (const Constraint& constraint : set.constraints()) {
        for (const Term& term : constraint.form.terms) {
            if (set.box(term.variable).single()) continue;
            const Cut cut = cut_along(set, constraint, term);
            if (cut.boundary == 0 || cut.boundary > max_boundary) continue;
            if (!best || cut.boundary < best->boundary) best = cut;
        }
    }
    return best;
}

ImagePiece image_of_box(const Problem& problem) {
    Lattice values{problem.set.box_range(problem.form).low};
    for (const auto& [coefficient, variable] : problem.form.terms) {
        values.axes.push_back({magnitude(coefficient), problem.set.box(variable).count()});
    }
    return {std::move(values), problem.bounds, problem.set.constraints().empty()};
}

}  // namespace

std::vector<ImagePiece> image_of(IntegerSet set, LinearForm form) {
    std::vector<ImagePiece> pieces;
    std::vector<Problem> pending;
    pending.push_back({std::move(set), std::move(form), {-unlimited, unlimited}});
    for (int cuts = 0; !pending.empty();) {
        Problem problem = std::move(pending.back());
        pending.pop_back();
        simplify(problem);
        if (problem.set.empty() || problem.bounds.empty()) continue;

        const std::optional<Cut> cut = cuts < max_cuts ? best_cut(problem.set) : std::nullopt;
        if (!cut) {
            pieces.push_back(image_of_box(problem));
            continue;
        }
        ++cuts;
        const LinearForm variable = LinearForm::of(cut->variable);
        pending.push_back(problem);
        pending.back().set.restrict(variable, Interval::at_least(cut->last_below + 1));
        problem.set.restrict(variable, Interval::at_most(cut->last_below));
        pending.push_back(std::move(problem));
    }
    return pieces;
}

}  // namespace yoke::compiler
