#include "blas/operations/matrix_maps.hpp"
#include "blas/operations/product.hpp"
#include "blas/operations/triangular.hpp"
#include "blas/routines/routine.hpp"

namespace yoke::blas::untyped {
namespace {

VectorOperand vector_of(const Routine& routine, const char* name, const VectorView& view,
                        Index size, Routine::Use use = Routine::read) {
    const VectorOperand vector = routine.vector(name, view, use);
    Routine::require_size(name, "elements", view.size, size);
    return vector;
}

void apply_triangle(const char* name, const On& on, const MatrixView& a, const VectorView& x,
                    decltype(solve) operation) {
    Routine::run(name, on, [&](Routine& routine) {
        const MatrixOperand triangle = routine.triangular_matrix("a", a);
        operation(routine.chain, 1, triangle,
                  MatrixOperand::column_of(vector_of(routine, "x", x, a.rows, Routine::written)));
    });
}

}  // namespace

void gemv(const On& on, Scalar alpha, const MatrixView& a, const VectorView& x, Scalar beta,
          const VectorView& y) {
    Routine::run("gemv", on, [&](Routine& routine) {
        multiply(
            routine.chain,
            {routine.scalar(alpha), routine.matrix("a", a),
             MatrixOperand::column_of(vector_of(routine, "x", x, a.columns)), routine.scalar(beta),
             MatrixOperand::column_of(vector_of(routine, "y", y, a.rows, Routine::written))});
    });
}

void trmv(const On& on, const MatrixView& a, const VectorView& x) {
    apply_triangle("trmv", on, a, x, multiply_in_place);
}

void trsv(const On& on, const MatrixView& a, const VectorView& x) {
    apply_triangle("trsv", on, a, x, solve);
}

void ger(const On& on, Scalar alpha, const VectorView& x, const VectorView& y,
         const MatrixView& a) {
    Routine::run("ger", on, [&](Routine& routine) {
        const MatrixOperand matrix = routine.plain_matrix("a", a, Routine::written);
        const VectorOperand left = vector_of(routine, "x", x, a.rows);
        add_outer_product(routine.chain, routine.scalar(alpha), left,
                          vector_of(routine, "y", y, a.columns), matrix, false);
    });
}

void syr(const On& on, Scalar alpha, const VectorView& x, const MatrixView& a) {
    Routine::run("syr", on, [&](Routine& routine) {
        const bool is_hermitian = a.structure == Structure::hermitian;
        const MatrixOperand matrix = routine.mirrored_matrix("a", a);
        const VectorOperand left = vector_of(routine, "x", x, a.rows);
        add_outer_product(routine.chain, routine.scalar(is_hermitian ? alpha.real() : alpha), left,
                          left.conjugated_if(is_hermitian), matrix, false);
    });
}

void syr2(const On& on, Scalar alpha, const VectorView& x, const VectorView& y,
          const MatrixView& a) {
    Routine::run("syr2", on, [&](Routine& routine) {
        const MatrixOperand matrix = routine.mirrored_matrix("a", a);
        const VectorOperand left = vector_of(routine, "x", x, a.rows);
        const VectorOperand right = vector_of(routine, "y", y, a.rows);
        add_outer_product(routine.chain, routine.scalar(alpha), left,
                          right.conjugated_if(a.structure == Structure::hermitian), matrix, true);
    });
}

}  // namespace yoke::blas::untyped
