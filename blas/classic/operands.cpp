#include "blas/classic/operands.hpp"

namespace yoke::blas::classic {
namespace {

MatrixView general(const Call& call, const Array& array, Index rows, Index columns) {
    return {.buffer = array.buffer,
            .rows = rows,
            .columns = columns,
            .offset = array.offset,
            .leading = array.step,
            .layout = call.layout == code::row_major ? Layout::row_major : Layout::column_major};
}

/// The matrix that the routine is named after.
MatrixView structured(const Call& call, const Array& array, Index rows, Index columns) {
    MatrixView view = general(call, array, rows, columns);
    view.storage = call.form.storage;
    view.structure = call.form.structure;
    view.triangle = call.triangle == code::upper ? Triangle::upper : Triangle::lower;
    view.diagonal = call.diagonal == code::unit ? Diagonal::unit : Diagonal::stored;
    view.diagonals_below = call.kl;
    view.diagonals_above = call.ku;
    if (view.storage == Storage::packed) view.leading.reset();
    return view;
}

MatrixView applied(int transpose, const MatrixView& view) {
    if (transpose == code::plain) return view;
    return transpose == code::adjoint ? view.transposed().conjugated() : view.transposed();
}

/// A general matrix that has this shape once `transpose` is applied.
MatrixView factor(const Call& call, const Array& array, int transpose, Index rows, Index columns) {
    if (transpose != code::plain) std::swap(rows, columns);
    return applied(transpose, general(call, array, rows, columns));
}

Operands level2_operands(const Call& call) {
    const Routine routine = call.form.routine;
    const Index rows = call.form.structure == Structure::general ? call.m : call.n;
    Operands operands{.a = applied(call.a_transpose, structured(call, call.a, rows, call.n))};
    const bool is_product = routine == Routine::gemv;
    operands.x = vector_of(call.x, is_product ? operands.a.columns : operands.a.rows);
    if (is_product || routine == Routine::ger || routine == Routine::syr2) {
        operands.y = vector_of(call.y, is_product ? operands.a.rows : operands.a.columns);
        operands.y.is_conjugated = call.form.conjugates;
    }
    return operands;
}

Operands rank_k_operands(const Call& call) {
    // The structure says whether a transposition conjugates, whichever of the two is asked for.
    const int turned =
        call.form.structure == Structure::hermitian ? code::adjoint : code::transposed;
    const int transpose = call.a_transpose == code::plain ? code::plain : turned;
    Operands operands{.a = factor(call, call.a, transpose, call.n, call.k),
                      .c = structured(call, call.c, call.n, call.n)};
    if (call.form.routine == Routine::syr2k) {
        operands.b = factor(call, call.b, transpose, call.n, call.k);
    }
    return operands;
}

Operands sided_operands(const Call& call) {
    const Index order = call.side == code::left ? call.m : call.n;
    Operands operands{.a = applied(call.a_transpose, structured(call, call.a, order, order)),
                      .b = general(call, call.b, call.m, call.n)};
    if (call.form.routine == Routine::symm) operands.c = general(call, call.c, call.m, call.n);
    return operands;
}

}  // namespace

Operands operands_of(const Call& call) {
    switch (call.form.routine) {
        case Routine::gemm:
            return {.a = factor(call, call.a, call.a_transpose, call.m, call.k),
                    .b = factor(call, call.b, call.b_transpose, call.k, call.n),
                    .c = general(call, call.c, call.m, call.n)};
        case Routine::syrk:
        case Routine::syr2k: return rank_k_operands(call);
        case Routine::symm:
        case Routine::trmm:
        case Routine::trsm: return sided_operands(call);
        case Routine::omatcopy: {
            const MatrixView a = applied(call.a_transpose, general(call, call.a, call.m, call.n));
            return {.a = a, .b = general(call, call.b, a.rows, a.columns)};
        }
        default: return level2_operands(call);
    }
}

}  // namespace yoke::blas::classic
