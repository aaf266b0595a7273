#pragma once

#include "blas/operations/operands.hpp"

namespace yoke::blas {

/// b = alpha a, for a dense, general `b`. With a zero `alpha`, `a` is not read.
void copy_matrix(Chain& chain, Scalar alpha, MatrixOperand a, MatrixOperand b);

/// a += alpha x y^T in the stored part of `a`. `both_ways` also adds the transpose of that, or its
/// adjoint if `a` is Hermitian.
void add_outer_product(Chain& chain, Scalar alpha, VectorOperand x, VectorOperand y,
                       MatrixOperand a, bool both_ways);

}  // namespace yoke::blas
