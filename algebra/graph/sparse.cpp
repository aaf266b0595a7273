// Operations on sparse matrices, as recipes over the arrays of their compressed rows.

#include "algebra/graph/sparse.hpp"

#include <fmt/core.h>

#include <cstring>

#include "algebra/graph/trace.hpp"
#include "blas/device/precision.hpp"

namespace yoke::algebra {
namespace {

using untyped::Each;
using untyped::Layout;
using untyped::Semiring;
using untyped::Sparse;
using untyped::SparseRows;

std::shared_ptr<SparseRows> make_rows(std::shared_ptr<const Pattern> pattern, Array values) {
    auto rows = std::make_shared<SparseRows>();
    rows->pattern = std::move(pattern);
    rows->values = std::move(values);
    return rows;
}

Array gathered(const Array& values, const Array& sources) {
    Trace trace("rearrange", sources->shape);
    const Term source = trace.load(sources)[0];
    return trace.finish_map(trace.load(values, source, trace.index(0)));
}

Sparse flipped(const Sparse& sparse) {
    return {sparse.rows, !sparse.is_transposed};
}

const SparseRows& rows_of(const Sparse& sparse) {
    const SparseRows& stored = *sparse.rows;
    if (!sparse.is_transposed) return stored;
    return *stored.transposed.get([&] {
        const Pattern& pattern = *stored.pattern;
        return make_rows(pattern.transposed().pattern,
                         stored.is_uniform
                             ? stored.values
                             : gathered(stored.values, pattern.device_sources_of_transposed()));
    });
}

/// The entries of the trace's row, which k runs over.
struct RowWalk {
    RowWalk(Trace& trace, const SparseRows& rows) {
        const Pattern& pattern = *rows.pattern;
        const Term zero = trace.index(0);
        const Term next = trace.apply(Op::add, trace.row(), trace.index(1));
        begin = trace.load(pattern.device_starts(), trace.row(), zero)[0];
        end = trace.load(pattern.device_starts(), next, zero)[0];
        column = trace.load(pattern.device_columns(), trace.inner(), zero)[0];
        value = trace.load(rows.values, trace.inner(), zero);
        mean_length =
            blas::divided_up(pattern.entry_count(), std::max<Index>(pattern.shape().rows, 1));
        trace.recipe().begin = trace.id_of(begin);
        trace.recipe().end = trace.id_of(end);
        trace.recipe().longest = pattern.longest_row();
    }

    Term begin;
    Term end;
    Term column;
    Terms value;
    Index mean_length;
};

/// Whether only the true elements of `x` can make the result true.
bool has_frontier(const Sparse& a, const Array& x, const Semiring& semiring) {
    if (semiring.reducer.kind != Reducer::Kind::logical_or || x->shape.columns != 1 ||
        x->types != std::vector{Type::boolean} || entry_count(a) == 0)
        return false;
    Trace trial("product", a.rows->values->shape);
    const Terms result =
        semiring.combine(joined(trial.load(a.rows->values), {trial.literal({Type::boolean})}));
    return result.size() == 1 && trial.is_literal(result[0], 0);
}

/// Walks only the columns of `a` that the frontier names.
Array push(const Sparse& a, const Array& frontier, const Semiring& semiring) {
    Trace trace("push", frontier->shape);
    const RowWalk walk(trace, rows_of(flipped(a)));
    trace.recipe().guard = trace.id_of(trace.load(frontier)[0]);
    trace.recipe().key = trace.id_of(walk.column);
    trace.recipe().length = walk.mean_length;
    const Terms values =
        semiring.combine(joined(walk.value, {trace.literal({Type::boolean, 0, 1})}));
    return trace.finish(Kind::mark, {shape_of(a).rows, 1}, values);
}

/// Walks the rows of `a` that the mask leaves.
Array pull(const Sparse& a, const Array& b, const Semiring& semiring, const Array& mask) {
    Trace trace("sparse_product", {shape_of(a).rows, b->shape.columns});
    const RowWalk walk(trace, rows_of(a));
    if (mask)
        trace.recipe().end = trace.id_of(trace.select(trace.load(mask)[0], walk.end, walk.begin));
    const Terms values =
        semiring.combine(joined(walk.value, trace.load(b, walk.column, trace.column())));
    return trace.finish_fold(walk.mean_length, values, semiring.reducer);
}

/// The planner always hands this to sparse/, so the recipe only says what is read.
Array library_product(const Sparse& a, const Array& b) {
    Trace trace("sparse_product", {shape_of(a).rows, b->shape.columns});
    trace.recipe().role = Form::Role::sparse_product;
    trace.recipe().library_matrix = a.rows->for_library[a.is_transposed];
    return trace.finish_fold(b->shape.rows, trace.load(b, trace.inner(), trace.column()),
                             {Reducer::Kind::plus});
}

void require_entries(Shape shape, std::span<const std::int32_t> rows,
                     std::span<const std::int32_t> columns, Index count) {
    const char* const name = "SparseMatrix";
    require_valid(name, shape);
    require_valid(name, {count, 1});
    if (std::ssize(rows) != count || std::ssize(columns) != count) {
        refuse(name, fmt::format("there are {} row indices, {} column indices and {} values",
                                 rows.size(), columns.size(), count));
    }
    for (Index entry = 0; entry < count; ++entry) {
        const Index i = rows[entry];
        const Index j = columns[entry];
        if (i >= 0 && i < shape.rows && j >= 0 && j < shape.columns) continue;
        refuse(name, fmt::format("entry {} is at ({}, {}), outside a {} matrix", entry, i, j,
                                 to_string(shape)));
    }
}

Array repeated(const Layout& layout, const std::vector<std::byte>& bytes, Index count) {
    return untyped::generate({count, 1}, [&](const Terms&) {
        Terms terms;
        for (const auto& [type, offset] : layout.fields) {
            std::memcpy(&terms.emplace_back(Term{type}).bits, &bytes[offset], bytes_of(type));
        }
        return terms;
    });
}

}  // namespace

namespace untyped {

Sparse upload(Shape shape, std::span<const std::int32_t> rows,
              std::span<const std::int32_t> columns, const Layout& layout, const void* values,
              Index count) {
    require_entries(shape, rows, columns, count);
    const auto [pattern, sources] = Pattern::of(shape, rows, columns);
    const std::size_t size = layout.size_bytes;
    const auto ordered = std::make_shared<std::vector<std::byte>>(count * size);
    for (Index entry = 0; entry < count; ++entry) {
        std::memcpy(&(*ordered)[entry * size],
                    static_cast<const std::byte*>(values) + sources[entry] * size, size);
    }
    // Values that are all the same, as a graph's often are, take no memory.
    const bool is_uniform =
        count != 0 && std::memcmp(ordered->data(), ordered->data() + size, (count - 1) * size) == 0;
    Sparse sparse{make_rows(pattern, is_uniform
                                         ? repeated(layout, *ordered, count)
                                         : upload({count, 1}, layout, ordered->data(), count))};
    sparse.rows->is_uniform = is_uniform;
    if (layout.fields.size() == 1 && is_real(layout.fields[0].type) && count != 0) {
        for (const bool is_transposed : {false, true}) {
            sparse.rows->for_library[is_transposed] =
                std::make_shared<LibraryMatrix>(LibraryMatrix{pattern, ordered, is_transposed});
        }
    }
    return sparse;
}

Shape shape_of(const Sparse& sparse) {
    const Shape shape = sparse.rows->pattern->shape();
    return sparse.is_transposed ? Shape{shape.columns, shape.rows} : shape;
}

Index entry_count(const Sparse& sparse) {
    return sparse.rows->pattern->entry_count();
}

Coordinates coordinates_of(const Sparse& sparse) {
    const Pattern& pattern = *rows_of(sparse).pattern;
    return {pattern.rows(), pattern.columns()};
}

Array values_of(const Sparse& sparse) {
    return rows_of(sparse).values;
}

Sparse zip(const Sparse& sparse, std::span<const Array> arrays, const Function& of_all) {
    const Pattern& pattern = *sparse.rows->pattern;
    Trace trace(arrays.empty() ? "map" : "zip", sparse.rows->values->shape);
    Terms terms = trace.load(sparse.rows->values);
    for (const Array& array : arrays) {
        require_broadcast("zip", array->shape, shape_of(sparse));
        const auto index = [&](Index extent, bool is_stored_row) {
            if (extent == 1) return trace.index(0);
            return trace.load(is_stored_row ? pattern.device_rows() : pattern.device_columns())[0];
        };
        const Term i = index(array->shape.rows, !sparse.is_transposed);
        const Term j = index(array->shape.columns, sparse.is_transposed);
        terms = joined(std::move(terms), trace.load(array, i, j));
    }
    return {make_rows(sparse.rows->pattern, trace.finish_map(of_all(terms))), sparse.is_transposed};
}

Sparse slice(const Sparse& sparse, Range rows, Range columns) {
    const SparseRows& whole = rows_of(sparse);
    const auto [pattern, sources] = whole.pattern->slice(rows, columns);
    return {make_rows(pattern, gathered(whole.values, upload_indices(sources)))};
}

Array to_dense(const Sparse& sparse, const Reducer& reducer) {
    Trace trace("dense", shape_of(sparse));
    const RowWalk walk(trace, rows_of(sparse));
    const Term is_here = trace.apply(Op::equal, walk.column, trace.column());
    const Terms values = trace.select(is_here, walk.value, trace.identity(reducer, walk.value));
    return trace.finish_fold(walk.mean_length, values, reducer);
}

Array reduce(const Sparse& sparse, Each each, const Reducer& reducer) {
    if (each == Each::whole) return reduce(sparse.rows->values, each, reducer);
    if (each == Each::column) return transposed(reduce(flipped(sparse), Each::row, reducer));
    Trace trace("sparse_reduce", {shape_of(sparse).rows, 1});
    const RowWalk walk(trace, rows_of(sparse));
    return trace.finish_fold(walk.mean_length, walk.value, reducer);
}

Array product(const Sparse& a, const Array& b, const Semiring& semiring, const Array& mask) {
    require_factors(shape_of(a), b->shape, mask);
    if (!mask && a.rows->for_library[0] && semiring.multiplies &&
        semiring.reducer.kind == Reducer::Kind::plus)
        return library_product(a, b);
    if (has_frontier(a, b, semiring)) return masked(push(a, b, semiring), mask, semiring.reducer);
    return pull(a, b, semiring, mask);
}

Array product(const Array& a, const Sparse& b, const Semiring& semiring, const Array& mask) {
    require_factors(a->shape, shape_of(b), mask);
    Semiring swapped = semiring;
    swapped.combine = [&](const Terms& both) {
        const auto middle = both.end() - std::ssize(a->types);
        return semiring.combine(joined({middle, both.end()}, {both.begin(), middle}));
    };
    return transposed(product(flipped(b), transposed(a), swapped, mask ? transposed(mask) : mask));
}

}  // namespace untyped
}  // namespace yoke::algebra
