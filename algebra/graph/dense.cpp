// Maps, views, reductions and products of dense matrices, as recipes.

#include <fmt/core.h>

#include "algebra/graph/trace.hpp"

namespace yoke::algebra {
namespace {

using untyped::Each;

[[noreturn]] void refuse_shapes(const char* operation, Shape a, Shape b) {
    refuse(operation, fmt::format("the shapes {} and {} do not match", to_string(a), to_string(b)));
}

Shape broadcast(const char* operation, Shape a, Shape b) {
    const auto side = [&](Index x, Index y) {
        if (x != y && x != 1 && y != 1) refuse_shapes(operation, a, b);
        return x == 1 ? y : x;
    };
    return {side(a.rows, b.rows), side(a.columns, b.columns)};
}

/// Reduces `extend(element, row, column)` along each row or column.
Array fold_lines(const char* name, const Array& array, Each each, const Reducer& reducer,
                 const auto& extend) {
    const auto [rows, columns] = array->shape;
    const bool by_row = each == Each::row;
    Trace trace(name, by_row ? Shape{rows, 1} : Shape{1, columns});
    const Term i = by_row ? trace.row() : trace.inner();
    const Term j = by_row ? trace.inner() : trace.column();
    return trace.finish_fold(by_row ? columns : rows, extend(trace.load(array, i, j), i, j),
                             reducer);
}

/// The whole is reduced a row at a time, and then down the column of results.
Array fold(const char* name, const Array& array, Each each, const Reducer& reducer,
           const auto& extend) {
    if (each != Each::whole) return fold_lines(name, array, each, reducer, extend);
    if (array->shape.columns == 1) return fold_lines(name, array, Each::column, reducer, extend);
    Array rows = fold_lines(name, array, Each::row, reducer, extend);
    if (array->shape.rows == 1) return rows;
    return fold_lines(name, rows, Each::column, reducer, [](Terms x, Term, Term) { return x; });
}

/// Of pairs of a number and its place. The identity's place is 0, which is also the answer when
/// nothing beats its number.
Reducer extreme_finder(Type type, Type place, bool is_greatest) {
    const auto choose = [=](const Terms& both, bool breaks_ties) {
        Trace& trace = Trace::current();
        Term takes_right = is_greatest ? trace.apply(Op::less, both[0], both[2])
                                       : trace.apply(Op::less, both[2], both[0]);
        if (breaks_ties) {
            const Term is_earlier = trace.apply(Op::less, both[3], both[1]);
            const Term is_tie = trace.apply(Op::equal, both[0], both[2]);
            takes_right =
                trace.apply(Op::bit_or, takes_right, trace.apply(Op::bit_and, is_tie, is_earlier));
        }
        return trace.select(takes_right, {both[2], both[3]}, {both[0], both[1]});
    };
    return {.identity = {extreme_of(type, !is_greatest), {place}},
            .merge = [=](const Terms& both) { return choose(both, true); },
            .step = [=](const Terms& both) { return choose(both, false); }};
}

}  // namespace

void require_broadcast(const char* operation, Shape shape, Shape whole) {
    if (broadcast(operation, whole, shape) != whole) refuse_shapes(operation, whole, shape);
}

Index checked_count(untyped::Range range, Shape shape, Axis axis) {
    const auto [begin, end, step] = range;
    const Index extent = axis == row_axis ? shape.rows : shape.columns;
    const bool fits = step > 0 ? 0 <= begin && begin <= end && end <= extent
                               : -1 <= end && end <= begin && begin < extent;
    if (!fits || step == 0 || step > max_extent || step < -max_extent) {
        refuse("slice",
               fmt::format("a {} matrix has no {} from {} to {} in steps of {}", to_string(shape),
                           axis == row_axis ? "rows" : "columns", begin, end, step));
    }
    return (std::abs(end - begin) + std::abs(step) - 1) / std::abs(step);
}

void require_factors(Shape a, Shape b, const Array& mask) {
    if (a.columns != b.rows) refuse_shapes("product", a, b);
    if (mask) require_broadcast("mask", mask->shape, {a.rows, b.columns});
}

Array masked(const Array& array, const Array& mask, const Reducer& reducer) {
    if (!mask) return array;
    Trace trace("mask", array->shape);
    const Terms values = trace.load(array);
    const Term keeps = trace.load(mask)[0];
    return trace.finish_map(trace.select(keeps, values, trace.identity(reducer, values)));
}

namespace untyped {

Shape shape_of(const Array& array) {
    return array->shape;
}

void require_one_element(const Array& array) {
    if (array->shape != Shape{1, 1}) refuse_shapes("value", array->shape, {1, 1});
}

void require_columns(const char* operation, const Array& a, const Array& b) {
    if (a->shape.columns == 1 && b->shape.columns == 1) return;
    refuse(operation, fmt::format("the shapes {} and {} are not both columns", to_string(a->shape),
                                  to_string(b->shape)));
}

Array generate(Shape shape, const Function& of_indices) {
    Trace trace("generate", shape);
    return trace.finish_map(of_indices({trace.row(), trace.column()}));
}

Array zip(const char* name, std::span<const Array> arrays, const Function& of_all) {
    Shape shape = arrays.front()->shape;
    for (const Array& array : arrays) shape = broadcast(name, shape, array->shape);
    Trace trace(name, shape);
    Terms terms;
    for (const Array& array : arrays) terms = joined(std::move(terms), trace.load(array));
    return trace.finish_map(of_all(terms));
}

Array transposed(const Array& array) {
    Trace trace("transpose", {array->shape.columns, array->shape.rows});
    trace.recipe().role = Form::Role::transpose;
    const Term i = trace.row();
    return trace.finish_map(trace.load(array, trace.column(), i));
}

Array slice(const Array& array, Range rows, Range columns) {
    const Shape whole = array->shape;
    Trace trace("slice",
                {checked_count(rows, whole, row_axis), checked_count(columns, whole, column_axis)});
    trace.recipe().role = Form::Role::view;
    // The start is an argument, so a loop over a matrix's rows compiles once.
    const auto source = [&](Term index, Range range, Index extent) {
        if (range.step == 1 && range.end - range.begin == extent) return index;
        if (range.step != 1) index = trace.apply(Op::multiply, index, trace.index(range.step));
        return trace.apply(Op::add, index, host_index(range.begin));
    };
    const Term i = source(trace.row(), rows, whole.rows);
    return trace.finish_map(trace.load(array, i, source(trace.column(), columns, whole.columns)));
}

Array reduce(const Array& array, Each each, const Reducer& reducer) {
    return fold("reduce", array, each, reducer, [](Terms x, Term, Term) { return x; });
}

Array find_extreme(const Array& array, Each each, bool is_greatest) {
    const char* const name = is_greatest ? "arg_max" : "arg_min";
    const Shape shape = array->shape;
    if ((shape.columns == 0 && each != Each::column) || (shape.rows == 0 && each != Each::row)) {
        refuse(name, fmt::format("a {} matrix has nothing to choose from", to_string(shape)));
    }
    const auto with_place = [&](const Terms& x, Term i, Term j) -> Terms {
        if (each != Each::whole) return {x[0], each == Each::row ? j : i};
        Trace& trace = Trace::current();
        const Term width{Type::i64, 0, static_cast<std::uint64_t>(shape.columns)};
        const Term start = trace.apply(Op::multiply, trace.apply(Op::cast, Type::i64, {i}), width);
        return {x[0], trace.apply(Op::add, start, trace.apply(Op::cast, Type::i64, {j}))};
    };
    const Type place = each == Each::whole ? Type::i64 : Type::i32;
    const Array pairs =
        fold(name, array, each, extreme_finder(array->types[0], place, is_greatest), with_place);
    return zip("place", {&pairs, 1}, [](const Terms& pair) { return Terms{pair[1]}; });
}

Array product(const Array& a, const Array& b, const Semiring& semiring, const Array& mask) {
    require_factors(a->shape, b->shape, mask);
    Trace trace("product", {a->shape.rows, b->shape.columns});
    const Term k = trace.inner();
    const Terms left = trace.load(a, trace.row(), k);
    const Terms values = semiring.combine(joined(left, trace.load(b, k, trace.column())));
    if (semiring.multiplies && semiring.reducer.kind == Reducer::Kind::plus &&
        is_real(values[0].type)) {
        trace.recipe().role = Form::Role::dense_product;
        trace.recipe().factor = trace.input_index(b);
    }
    return masked(trace.finish_fold(a->shape.columns, values, semiring.reducer), mask,
                  semiring.reducer);
}

}  // namespace untyped
}  // namespace yoke::algebra
