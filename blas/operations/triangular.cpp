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

/// Whether solve_blocks.cl can take so many rows.
bool solves_in_blocks(const Member& member, Precision precision, Index leaf) {
    const Index value_bytes = real_bytes(precision) * parts_of(precision);
    const Index local_bytes =
        leaf * (17 * value_bytes + 16 + real_bytes(precision)) + 16 * (32 * value_bytes + 16);
    return !member.is_cpu && 2 * leaf <= member.max_group_items && local_bytes < member.local_bytes;
}

class Solver {
public:
    Solver(Chain& chain, std::span<const Member> members, const MatrixOperand& a,
           const MatrixOperand& b)
        : chain_(chain), members_(members), precision_(chain.precision()), a_(a), b_(b) {
        // A GPU needs few launches, and a CPU needs most of the work to be in products.
        if (members.front().is_cpu) return;
        leaf_ = 256;
        while (leaf_ > 64 &&
               (leaf_ >= 2 * b.rows || !solves_in_blocks(members.front(), precision_, leaf_)))
            leaf_ /= 2;
    }

    struct Rows {
        Index first;
        Index count;
    };

    void solve(Scalar alpha, Rows rows) const {
        if (rows.count <= leaf_) {
            return solve_leaf(alpha, a_.block(rows.first, rows.first, rows.count, rows.count),
                              part_of_b(rows));
        }
        const Index half = rounded_up(rows.count / 2, leaf_);
        const Index middle = rows.first + half;
        const Rows top{rows.first, half};
        const Rows bottom{middle, rows.count - half};
        solve(alpha, is_upper(a_) ? bottom : top);

        // Only the corner of a band joins the halves, but all rows need `alpha`.
        const Index width = alpha == 1.0 ? a_.places.high - a_.places.low : rows.count;
        const Rows near_top{middle - std::min(width, half), std::min(width, half)};
        const Rows near_bottom{middle, std::min(width, bottom.count)};
        const Rows known = is_upper(a_) ? near_bottom : near_top;
        const Rows unknown = is_upper(a_) ? near_top : near_bottom;
        multiply(chain_, {-1, a_.block(unknown.first, known.first, unknown.count, known.count),
                          part_of_b(known), alpha, part_of_b(unknown)});
        solve(1, is_upper(a_) ? top : bottom);
    }

private:
    MatrixOperand part_of_b(Rows part) const {
        return b_.block(part.first, 0, part.count, b_.columns);
    }

    Index tile_size() const { return std::min(b_.columns, matrix_tile_size); }

    Step step_in_blocks(const Member& member) const {
        constexpr Index columns = 32, team_rows = 16;
        const auto& places = a_.places;
        const bool is_dense = places.row_curve == 0 && places.column_curve == 0 &&
                              places.high - places.low >= a_.rows - 1;
        Program program(member, precision_, {File::solve_blocks}, !is_dense);
        program.define("LEAF", leaf_).define("A_ROWS_FIRST", a_.has_contiguous_columns());
        program.define("B_ROWS_FIRST", b_.has_contiguous_columns());
        return {program,
                "solve_blocks",
                {columns, leaf_ / team_rows, 1},
                {groups_along(0, tile_size(), columns), one_group, one_group}};
    }

    Step plain_step(const Member& member) const {
        constexpr Index step = 8;
        const bool is_lone_column = member.is_cpu && b_.columns == 1;
        const Index columns =
            is_lone_column ? 1 : std::max<Index>(member.group_size(256) / step, 1);
        const bool rows_come_first = member.is_cpu ? is_lone_column : b_.has_contiguous_columns();
        Program program(member, precision_, {File::solve_leaf}, true);
        program.define("LEAF", leaf_).define("COLUMNS", columns);
        program.define("ROWS_FIRST", rows_come_first);
        return {program,
                "solve_leaf",
                rows_come_first ? Triple{step, columns, 1} : Triple{columns, step, 1},
                {groups_along(0, tile_size(), columns), one_group, one_group}};
    }

    void solve_leaf(Scalar alpha, const MatrixOperand& a, const MatrixOperand& b) const {
        Call call{
            "blas_solve_leaf", {divided_up(b.columns, tile_size()), 1, 1}, b.rows * b.columns};
        const std::vector<Argument> arguments{
            Argument::tiles(),
            Argument::longs(b.rows, b.columns, tile_size(), is_upper(a)),
            chain_.scalar(alpha),
            use(call, "a", precision_, CL_ACCESS_READ_YOKE, a),
            Argument::value(a.places),
            use(call, "b", precision_, CL_ACCESS_UPDATE_YOKE, b, {}, {0, tile_size()}),
            Argument::value(b.places)};
        const auto add_variant = [&](const Member& member, Step step) {
            step.arguments = arguments;
            call.variants.push_back({member.mask, {std::move(step)}});
        };
        for (const Member& member : members_) {
            if (solves_in_blocks(member, precision_, leaf_))
                add_variant(member, step_in_blocks(member));
            // Also for a GPU that has too few registers for so large a group.
            add_variant(member, plain_step(member));
        }
        chain_.enqueue(call);
    }

    Chain& chain_;
    std::span<const Member> members_;
    Precision precision_;
    const MatrixOperand& a_;
    const MatrixOperand& b_;
    Index leaf_ = 32;
};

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
    solve_for(chain.members(), chain, alpha, a, b);
}

void solve_for(std::span<const Member> members, Chain& chain, Scalar alpha, const MatrixOperand& a,
               const MatrixOperand& b) {
    if (b.rows == 0 || b.columns == 0) return;
    if (alpha == 0.0) return copy_matrix(chain, 0, b, b);
    Solver(chain, members, a, b).solve(alpha, {0, b.rows});
}

}  // namespace yoke::blas
