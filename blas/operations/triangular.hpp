#pragma once

#include "blas/operations/operands.hpp"

namespace yoke::blas {

// Both take a triangular `a`, and a `b` that is dense and general, or one column with any step.

/// b = alpha a b
void multiply_in_place(Chain& chain, Scalar alpha, const MatrixOperand& a, const MatrixOperand& b);

/// b = alpha inverse(a) b, by substitution.
void solve(Chain& chain, Scalar alpha, const MatrixOperand& a, const MatrixOperand& b);

/// The same with the kernels that suit those members.
void solve_for(std::span<const Member> members, Chain& chain, Scalar alpha, const MatrixOperand& a,
               const MatrixOperand& b);

}  // namespace yoke::blas
