// Scans, sorts and reductions by key, as chains of recipes.

#include <fmt/core.h>

#include <bit>

#include "algebra/graph/trace.hpp"
#include "blas/device/precision.hpp"

namespace yoke::algebra {
namespace {

using untyped::Each;

/// Past this size of a column of results, sorting costs less than passes over tables.
constexpr Index max_table_bytes = 8192;

/// So many columns are scanned side by side, a work-item for each.
constexpr Index min_turned_lines = 16;

/// Does `along_rows` to the lines that `each` stands for.
Array by_lines(const char* name, const Array& array, Each each, const auto& along_rows) {
    const Shape shape = array->shape;
    if (each == Each::whole && shape.rows != 1 && shape.columns != 1) {
        refuse(name, fmt::format("a {} matrix is not a vector", to_string(shape)));
    }
    if (each == Each::row || (each == Each::whole && shape.columns != 1)) return along_rows(array);
    return untyped::transposed(along_rows(untyped::transposed(array)));
}

/// If `is_turned`, the rows are columns in memory, and so are the result's.
Array scan_blocks(const Array& array, const Reducer& reducer, bool is_turned) {
    const auto [rows, columns] = array->shape;
    Trace trace("scan", array->shape);
    if (!is_turned) return trace.finish(Kind::scan, array->shape, trace.load(array), &reducer);
    trace.recipe().role = Form::Role::turned_scan;
    return untyped::transposed(
        trace.finish(Kind::scan, {columns, rows}, trace.load(array), &reducer));
}

/// The last element of each block but the last.
Array block_totals(const Array& blocks) {
    const auto [rows, columns] = blocks->shape;
    return untyped::slice(blocks, {0, rows}, {scan_block - 1, columns - 1, scan_block});
}

/// Each block is scanned alone. What earlier ones add is a map, so it fuses into its consumer.
Array scan_rows(const Array& array, const Reducer& reducer, bool is_turned) {
    Array blocks = scan_blocks(array, reducer, is_turned);
    if (array->shape.columns <= scan_block) return blocks;
    const Array carries = scan_rows(block_totals(blocks), reducer, is_turned);

    Trace trace("carry", array->shape);
    const Term block = trace.apply(Op::divide, trace.column(), trace.index(scan_block));
    const Term before = trace.apply(Op::subtract, block, trace.index(1));
    const Terms own = trace.load(blocks);
    const Terms carry =
        trace.load(carries, trace.row(), trace.apply(Op::max, before, trace.index(0)));
    const Terms carried = trace.merge(reducer, carry, own);
    return trace.finish_map(
        trace.select(trace.apply(Op::less, before, trace.index(0)), own, carried));
}

Array shifted_right(const Array& array, const Reducer& reducer) {
    Trace trace("shift", array->shape);
    const Term before = trace.apply(Op::subtract, trace.column(), trace.index(1));
    const Terms values =
        trace.load(array, trace.row(), trace.apply(Op::max, before, trace.index(0)));
    const Term is_first = trace.apply(Op::less, before, trace.index(0));
    return trace.finish_map(trace.select(is_first, trace.identity(reducer, values), values));
}

/// An unsigned integer that sorts as the key does.
Term sortable(Trace& trace, Term key) {
    const Type type = bytes_of(key.type) == 8 ? Type::u64 : Type::u32;
    const Term ones = trace.literal(extreme_of(type, true));
    const Term sign = trace.literal({type, 0, 1ULL << (8 * bytes_of(type) - 1)});
    if (!is_real(key.type)) {
        const Term bits = trace.apply(Op::cast, type, {key});
        return is_signed_integer(key.type) ? trace.apply(Op::bit_xor, bits, sign) : bits;
    }
    const Term bits = trace.apply(Op::bits_of, type, {key});
    const Term is_negative = trace.apply(Op::less, key, trace.literal({key.type}));
    // Setting the sign, unlike flipping it, makes the two zeros equal.
    const Term positive = trace.apply(Op::bit_or, bits, sign);
    const Term number = trace.select(is_negative, trace.apply(Op::bit_xor, bits, ones), positive);
    return trace.select(trace.apply(Op::not_equal, key, key), ones, number);
}

Array sort_pass(const Array& pairs, Index run) {
    Trace trace("sort", pairs->shape);
    trace.recipe().length = run;
    return trace.finish(Kind::sort, pairs->shape, trace.load(pairs));
}

Array order_of_rows(const Array& keys) {
    Trace trace("keys", keys->shape);
    Array pairs = trace.finish_map({sortable(trace, trace.load(keys)[0]), trace.column()});
    pairs = sort_pass(pairs, 0);
    for (Index run = first_sorted_run; run < keys->shape.columns; run *= 2) {
        pairs = sort_pass(pairs, run);
    }
    return untyped::zip("order", {&pairs, 1}, [](const Terms& pair) { return Terms{pair[1]}; });
}

/// For each number up to `key_count`, how many of the sorted keys are less.
Array key_starts(const Array& sorted_keys, Index key_count) {
    Trace trace("starts", {key_count + 1, 1});
    const Index size = sorted_keys->shape.rows;
    const Term one = trace.index(1);
    const Term zero = trace.index(0);
    const Term end = host_index(size);
    Term count = zero;
    for (Index step = std::bit_floor<std::uint64_t>(size); step > 0; step /= 2) {
        const Term more = trace.apply(Op::min, trace.apply(Op::add, count, trace.index(step)), end);
        const Term key = trace.load(sorted_keys, trace.apply(Op::subtract, more, one), zero)[0];
        count = trace.select(trace.apply(Op::less, key, trace.row()), more, count);
    }
    return trace.finish_map({count});
}

Array reduce_sorted(const Array& keys, Index key_count, const Array& values,
                    const Reducer& reducer) {
    const Array order = untyped::sorted_order(keys, Each::whole);
    Trace sorted("gather", keys->shape);
    const Array starts = key_starts(
        sorted.finish_map(sorted.load(keys, sorted.load(order)[0], sorted.index(0))), key_count);

    Trace trace("reduce_by_key", {key_count, values->shape.columns});
    const Term zero = trace.index(0);
    const Term next = trace.apply(Op::add, trace.row(), trace.index(1));
    trace.recipe().begin = trace.id_of(trace.load(starts, trace.row(), zero)[0]);
    trace.recipe().end = trace.id_of(trace.load(starts, next, zero)[0]);
    trace.recipe().longest = keys->shape.rows;
    const Term row = trace.load(order, trace.inner(), zero)[0];
    return trace.finish_fold(blas::divided_up(keys->shape.rows, key_count),
                             trace.load(values, row, trace.column()), reducer);
}

}  // namespace

namespace untyped {

Array scan(const Array& array, Each each, const Reducer& reducer, bool is_exclusive) {
    return by_lines("scan", array, each, [&](const Array& rows) {
        const Array inclusive =
            scan_rows(rows, reducer, each == Each::column && rows->shape.rows >= min_turned_lines);
        return is_exclusive ? shifted_right(inclusive, reducer) : inclusive;
    });
}

Array sorted_order(const Array& keys, Each each) {
    return by_lines("sort", keys, each, order_of_rows);
}

Array sort_by_key(const Array& keys, const Array& values, Each each) {
    const Shape shape = values->shape;
    const bool moves_rows = each == Each::whole && keys->shape == Shape{shape.rows, 1};
    if (!moves_rows && keys->shape != (each == Each::whole ? Shape{1, shape.columns} : shape)) {
        refuse("sort_by_key", fmt::format("{} keys do not match {} values", to_string(keys->shape),
                                          to_string(shape)));
    }
    const Array order = sorted_order(keys, moves_rows ? Each::column : Each::row);
    Trace trace("sort_by_key", shape);
    const Term source = trace.load(order)[0];
    return trace.finish_map(moves_rows ? trace.load(values, source, trace.column())
                                       : trace.load(values, trace.row(), source));
}

Array reduce_by_key(const Array& keys, Index key_count, const Array& values,
                    const Reducer& reducer) {
    const char* const name = "reduce_by_key";
    const auto [size, width] = keys->shape;
    const Shape shape{key_count, values->shape.columns};
    require_valid(name, shape);
    if (width != 1 || (values->shape.rows != size && values->shape.rows != 1)) {
        refuse(name, fmt::format("{} keys do not match {} values", to_string(keys->shape),
                                 to_string(values->shape)));
    }
    if (size != 0 && key_count * values->element_bytes() > max_table_bytes) {
        return reduce_sorted(keys, key_count, values, reducer);
    }
    Trace trace(name, size == 0 ? shape : Shape{1, shape.columns});
    const Terms element = trace.load(values, trace.inner(), trace.column());
    if (size == 0) return trace.finish_fold(0, element, reducer);
    trace.recipe().key = trace.id_of(trace.load(keys, trace.inner(), trace.index(0))[0]);
    trace.recipe().length = size;
    return trace.finish(Kind::keyed, shape, element, &reducer);
}

}  // namespace untyped
}  // namespace yoke::algebra
