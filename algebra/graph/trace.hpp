#pragma once

#include "algebra/graph/node.hpp"

namespace yoke::algebra {

using untyped::Function;
using untyped::Reducer;

/// Records one recipe. While it lives, it is where this thread's traced arithmetic goes.
/// Equal computations are recorded once.
class Trace {
public:
    Trace(const char* name, Shape domain);
    ~Trace();
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;

    static Trace& current();

    Term row() { return recipe_.domain.rows == 1 ? index(0) : axis(row_axis); }
    Term column() { return recipe_.domain.columns == 1 ? index(0) : axis(column_axis); }
    Term inner() { return axis(inner_axis); }

    Term literal(Term host);
    Term index(Index fixed) { return literal({Type::i32, 0, static_cast<std::uint32_t>(fixed)}); }
    Term apply(Op op, Type result, std::initializer_list<Term> operands);
    /// The result is of the first operand's type, or a comparison's.
    Term apply(Op op, Term a, Term b);
    Term select(Term condition, Term a, Term b) {
        return apply(Op::select, a.type, {condition, a, b});
    }
    Terms select(Term condition, const Terms& a, const Terms& b);
    bool is_literal(Term term, std::uint64_t bits) const;

    /// The indices must be in range, except along a dimension of 1.
    Terms load(const Array& array, Term row, Term column);
    Terms load(const Array& array) { return load(array, row(), column()); }

    /// These two are for elements like `sample`.
    Terms identity(const Reducer& reducer, const Terms& sample);
    Terms merge(const Reducer& reducer, const Terms& left, const Terms& right);

    Id id_of(Term term);
    /// For what a kind needs beyond its values and reducer.
    Recipe& recipe() { return recipe_; }
    std::uint32_t input_index(const Array& array);

    // One of these ends the trace.
    Array finish_map(const Terms& values) { return finish(Kind::map, recipe_.domain, values); }
    Array finish_fold(Index length, const Terms& values, const Reducer& reducer);
    Array finish(Kind kind, Shape shape, const Terms& values, const Reducer* reducer = nullptr);

private:
    Term axis(Axis axis) { return add({.op = Op::axis, .type = Type::i32, .detail = axis}); }
    Term add(const Instruction& instruction);
    Term argument(Term host);
    Terms call(const Function& function, const Terms& left, const Terms& right);
    std::vector<Id> ids_of(const Terms& terms);
    void record(const Reducer& reducer, const Terms& values);

    /// An instruction is listed under its latest operand, which is where an equal one is sought.
    struct Links {
        Id last_user = absent;
        Id previous_sibling = absent;
    };

    const char* name_;
    Trace* outer_;
    std::uint32_t serial_;
    Recipe recipe_;
    std::vector<Links> links_;
    Id last_leaf_ = absent;
};

/// An index that reaches the kernel as an argument.
inline Term host_index(Index value) {
    return {Type::i32, 0, static_cast<std::uint32_t>(value)};
}

inline Terms joined(Terms first, const Terms& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// The greatest or least number of the type.
Term extreme_of(Type type, bool is_greatest);

/// Refuses unless `shape` is `whole`, or is 1 where it differs.
void require_broadcast(const char* operation, Shape shape, Shape whole);

/// How many indices the range has. Refuses one that leaves the axis.
Index checked_count(untyped::Range range, Shape shape, Axis axis);

/// Refuses factors that do not fit each other, or a mask that does not fit their product.
void require_factors(Shape a, Shape b, const Array& mask);

/// `array` where the mask is true or null, and the reducer's identity elsewhere.
Array masked(const Array& array, const Array& mask, const Reducer& reducer);

}  // namespace yoke::algebra
