#include "blas/operations/matrix_maps.hpp"

namespace yoke::blas {
namespace {

constexpr Index side = 32;

/// A call whose tiles cover a matrix.
struct MatrixCall : Call {
    MatrixCall(const char* name, const MatrixOperand& written)
        : Call{name},
          // Packed columns can only be told apart whole.
          down{0,
               written.stored_count > 0 ? written.rows : std::min(written.rows, matrix_tile_size)},
          across{1, std::min(written.columns, matrix_tile_size)},
          sizes(Argument::longs(written.rows, written.columns, down.per_tile, across.per_tile)) {
        tiles = {divided_up(written.rows, down.per_tile),
                 divided_up(written.columns, across.per_tile), 1};
        work = written.rows * written.columns;
    }

    void add_variant(const Member& member, Program& program, const char* kernel,
                     const std::vector<Argument>& arguments) {
        const Index walkers = std::max<Index>(member.group_size(128) / side, 1);
        program.define("WALKERS", walkers);
        const std::array groups{groups_along(0, down.per_tile, side),
                                groups_along(1, across.per_tile, side), one_group};
        variants.push_back(
            {member.mask, {{program, kernel, {side, walkers, 1}, groups, arguments}}});
    }

    Division down;
    Division across;
    Argument sizes;
};

}  // namespace

void copy_matrix(Chain& chain, Scalar alpha, MatrixOperand a, MatrixOperand b) {
    if (b.rows == 0 || b.columns == 0) return;
    if (!b.has_contiguous_columns()) {
        a = a.transposed();
        b = b.transposed();
    }
    if (alpha == 0.0) a = {};
    const Precision precision = chain.precision();
    MatrixCall call("blas_copy_matrix", b);
    const std::vector<Argument> arguments{
        Argument::tiles(),
        call.sizes,
        chain.scalar(alpha),
        use(call, "a", precision, CL_ACCESS_READ_YOKE, a, call.down, call.across),
        Argument::value(a.places),
        use(call, "b", precision, CL_ACCESS_OVERWRITE_YOKE, b, call.down, call.across),
        Argument::value(b.places)};
    for (const Member& member : chain.members()) {
        Program program(member, precision, {File::map_matrices}, a.is_structured());
        program.define("COPY").define("TRANSPOSES", !a.has_contiguous_columns());
        call.add_variant(member, program, "copy_matrix", arguments);
    }
    chain.enqueue(call);
}

void add_outer_product(Chain& chain, Scalar alpha, VectorOperand x, VectorOperand y,
                       MatrixOperand a, bool both_ways) {
    if (a.rows == 0 || a.columns == 0 || alpha == 0.0) return;
    if (!a.has_contiguous_columns()) {
        a = a.transposed();
        std::swap(x, y);
    }
    const Precision precision = chain.precision();
    const bool is_hermitian = (a.places.flags & MatrixOperand::real_diagonal) != 0;
    MatrixCall call("blas_outer_product", a);
    const std::vector<Argument> arguments{
        Argument::tiles(),
        call.sizes,
        chain.scalar(alpha),
        chain.scalar(is_hermitian ? std::conj(alpha) : alpha),
        use(call, "x", precision, CL_ACCESS_READ_YOKE, x, both_ways ? Division{} : call.down),
        Argument::value(x.places),
        use(call, "y", precision, CL_ACCESS_READ_YOKE, y, both_ways ? Division{} : call.across),
        Argument::value(y.places),
        use(call, "a", precision, CL_ACCESS_UPDATE_YOKE, a, call.down, call.across),
        Argument::value(a.places)};
    for (const Member& member : chain.members()) {
        Program program(member, precision, {File::map_matrices}, a.is_structured(),
                        x.places.step == 1 && y.places.step == 1);
        program.define("BOTH_WAYS", both_ways);
        call.add_variant(member, program, "add_outer_product", arguments);
    }
    chain.enqueue(call);
}

}  // namespace yoke::blas
