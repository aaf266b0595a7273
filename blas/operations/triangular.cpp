#include "blas/operations/triangular.hpp"

#include <algorithm>

#include "blas/operations/matrix_maps.hpp"
#include "blas/operations/product.hpp"
#include "blas/operations/vector_maps.hpp"

namespace yoke::blas {
namespace {

constexpr Index max_copy_bytes = Index{256} << 20;

bool is_upper(const MatrixOperand& a) {
    return a.places.high > 0;
}

/// A GPU needs few launches, and a CPU needs most of the work to be in products.
Index leaf_size(const Chain& chain) {
    return chain.members().front().is_cpu ? 32 : 128;
}

void solve_leaf(Chain& chain, Scalar alpha, const MatrixOperand& a, const MatrixOperand& b) {
    constexpr Index step = 8;
    const Precision precision = chain.precision();
    const Index tile_size = std::min(b.columns, matrix_tile_size);
    Call call{"blas_solve_leaf", {divided_up(b.columns, tile_size), 1, 1}, b.rows * b.columns};
    const std::vector<Argument> arguments{
        Argument::tiles(),
        Argument::longs(b.rows, b.columns, tile_size, is_upper(a)),
        chain.scalar(alpha),
        use(call, "a", precision, CL_ACCESS_READ_YOKE, a),
        Argument::value(a.places),
        use(call, "b", precision, CL_ACCESS_UPDATE_YOKE, b, {}, {0, tile_size}),
        Argument::value(b.places)};
    for (const Member& member : chain.members()) {
        const bool is_lone_column = member.is_cpu && b.columns == 1;
        const Index columns =
            is_lone_column ? 1 : std::max<Index>(member.group_size(256) / step, 1);
        const bool rows_come_first = member.is_cpu ? is_lone_column : b.has_contiguous_columns();
        Program program(member, precision, {File::solve_leaf}, true);
        program.define("LEAF", leaf_size(chain)).define("COLUMNS", columns);
        program.define("ROWS_FIRST", rows_come_first);
        call.variants.push_back(
            {member.mask,
             {{program,
               "solve_leaf",
               rows_come_first ? Triple{step, columns, 1} : Triple{columns, step, 1},
               {groups_along(0, tile_size, columns), one_group, one_group},
               arguments}}});
    }
    chain.enqueue(call);
}

struct Rows {
    Index first;
    Index count;
};

void solve_rows(Chain& chain, Scalar alpha, const MatrixOperand& a, const MatrixOperand& b,
                Rows rows) {
    const auto part_of_b = [&](Rows part) { return b.block(part.first, 0, part.count, b.columns); };
    const Index leaf = leaf_size(chain);
    if (rows.count <= leaf) {
        return solve_leaf(chain, alpha, a.block(rows.first, rows.first, rows.count, rows.count),
                          part_of_b(rows));
    }
    const Index half = rounded_up(rows.count / 2, leaf);
    const Index middle = rows.first + half;
    const Rows top{rows.first, half};
    const Rows bottom{middle, rows.count - half};
    solve_rows(chain, alpha, a, b, is_upper(a) ? bottom : top);

    // Only the corner of a band joins the halves, but all rows need `alpha`.
    const Index width = alpha == 1.0 ? a.places.high - a.places.low : rows.count;
    const Rows near_top{middle - std::min(width, half), std::min(width, half)};
    const Rows near_bottom{middle, std::min(width, bottom.count)};
    const Rows known = is_upper(a) ? near_bottom : near_top;
    const Rows unknown = is_upper(a) ? near_top : near_bottom;
    multiply(chain, {-1, a.block(unknown.first, known.first, unknown.count, known.count),
                     part_of_b(known), alpha, part_of_b(unknown)});
    solve_rows(chain, 1, a, b, is_upper(a) ? top : bottom);
}

}  // namespace

void multiply_in_place(Chain& chain, Scalar alpha, const MatrixOperand& a, const MatrixOperand& b) {
    if (b.rows == 0 || b.columns == 0) return;
    if (alpha == 0.0) return copy_matrix(chain, 0, b, b);
    const Index column_bytes = b.rows * element_bytes(chain.precision());
    const Index panels = divided_up(b.columns, std::max<Index>(max_copy_bytes / column_bytes, 1));
    const Index width = divided_up(b.columns, panels);
    cl_mem memory = chain.temporary(width * column_bytes);
    for (Index first = 0; first < b.columns; first += width) {
        const Index count = std::min(width, b.columns - first);
        const MatrixOperand panel = b.block(0, first, b.rows, count);
        const MatrixOperand copy =
            count == 1 || b.has_contiguous_columns()
                ? MatrixOperand::dense(memory, b.rows, count, 0, b.rows)
                : MatrixOperand::dense(memory, count, b.rows, 0, count).transposed();
        if (count == 1) {
            map_vectors(chain, {VectorMap::copy,
                                {b.buffer, b.rows, {panel.places.offset, panel.places.row_step}},
                                {memory, b.rows}});
        } else {
            copy_matrix(chain, 1, panel, copy);
        }
        multiply(chain, {alpha, a, copy, 0, panel});
    }
}

void solve(Chain& chain, Scalar alpha, const MatrixOperand& a, const MatrixOperand& b) {
    if (b.rows == 0 || b.columns == 0) return;
    if (alpha == 0.0) return copy_matrix(chain, 0, b, b);
    solve_rows(chain, alpha, a, b, {0, b.rows});
}

}  // namespace yoke::blas
