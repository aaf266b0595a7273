#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "compiler/summary/integer_set.hpp"

namespace yoke::compiler {

/// Walks a tree of yes-or-no choices by running the same code again for each leaf.
class Choices {
public:
    /// True the first time that a run comes here, and false once all that follows is explored.
    bool choose();

    /// Where the next choice will be recorded.
    std::size_t position() const { return position_; }
    /// Gives up the other answer to the choice at `position`.
    void commit(std::size_t position) { trail_[position].is_last = true; }

    /// Prepares the next run. False when there is none.
    bool advance();

private:
    struct Choice {
        bool answer = true;
        bool is_last = false;
    };
    std::vector<Choice> trail_;
    std::size_t position_ = 0;
};

/// One case of an access: the work-items and iterations for which each question asked so far has
/// the same answer. They are the points of an integer set.
///
/// An *opaque* variable stands for a value of which only bounds are known. A case stays *exact*,
/// meaning that every point of it really happens, until something is assumed about such a value.
class Case {
public:
    Case(Choices& choices, bool may_fork) : choices_(choices), may_fork_(may_fork) {}

    const IntegerSet& set() const { return set_; }
    Choices& choices() { return choices_; }

    bool abandoned() const { return abandoned_ || set_.empty(); }
    void abandon() { abandoned_ = true; }
    bool exact() const { return exact_; }
    void lose_exactness() { exact_ = false; }

    bool may_fork() const { return may_fork_; }
    /// Returns the old setting.
    bool allow_forks(bool allow) { return std::exchange(may_fork_, allow); }

    /// A variable that takes every value in `box`.
    LinearForm variable(const Interval& box);
    LinearForm opaque(const Interval& box);
    /// For a variable that turns out to be bounded by opaque ones.
    void make_opaque(const LinearForm& variable);
    bool is_opaque(const LinearForm& form) const;

    /// Narrows the case to the points at which the form lies in `allowed`.
    void assume(const LinearForm& form, const Interval& allowed);
    /// States what holds for a new variable's true value, which rules out no work-item.
    void define(const LinearForm& form, const Interval& allowed) { set_.restrict(form, allowed); }

    /// Forks if the case has points of both kinds, or gives nothing where it may not.
    std::optional<bool> is_non_negative(const LinearForm& form);
    std::optional<bool> is_zero(const LinearForm& form);

    /// Rounds down. `divisor` is positive.
    Division divide(const LinearForm& dividend, Wide divisor);

private:
    struct KnownDivision {
        LinearForm dividend;
        Wide divisor = 1;
        Division result;
    };

    Division divide_irregular(const LinearForm& dividend, Wide divisor);

    Choices& choices_;
    IntegerSet set_;
    std::vector<VariableId> opaque_variables_;
    std::vector<KnownDivision> divisions_;
    bool may_fork_;
    bool exact_ = true;
    bool abandoned_ = false;
};

}  // namespace yoke::compiler
