#pragma once

#include <vector>

#include "compiler/summary/linear_form.hpp"

namespace yoke::compiler {

/// `form` has several terms with no common divisor, the first of them positive, and no constant.
struct Constraint {
    LinearForm form;
    Interval allowed;
};

/// The integer points of a box that satisfy some linear constraints. Every change is exact; only
/// the answers to `empty` and `range` are conservative.
class IntegerSet {
public:
    VariableId add_variable(Interval box);
    const Interval& box(VariableId variable) const { return boxes_[variable]; }
    const std::vector<Constraint>& constraints() const { return constraints_; }

    /// True only when the set is known to be empty. Nothing else then means anything.
    bool empty() const { return empty_; }

    /// The form's bounds over the box alone.
    Interval box_range(const LinearForm& form) const;
    /// Bounds that also use the constraints, one at a time.
    Interval range(const LinearForm& form) const;

    /// The form with values put in for the variables that have only one.
    LinearForm simplified(LinearForm form) const;

    /// Keeps the points at which the form lies in `allowed`.
    void restrict(const LinearForm& form, Interval allowed);

    /// Simplifies the constraints, and removes those that the rest imply.
    void tidy();

    /// These two let a caller change variables: take the constraints out, then put new ones back.
    std::vector<Constraint> take_constraints();
    void reset_box(VariableId variable, Interval box) { boxes_[variable] = box; }

private:
    bool record(const LinearForm& form, Interval allowed);
    void propagate();
    bool tighten_boxes(const Constraint& constraint);
    Interval range_given(const LinearForm& form, const Constraint& constraint) const;

    std::vector<Interval> boxes_;
    std::vector<Constraint> constraints_;
    bool empty_ = false;
};

}  // namespace yoke::compiler
