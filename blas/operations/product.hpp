#pragma once

#include "blas/operations/operands.hpp"
#include "blas/tuning/gemm_parameters.hpp"

namespace yoke::blas {

/// c = alpha a b + beta c, in the stored part of a dense `c`, for each of a batch.
struct Product {
    Scalar alpha;
    MatrixOperand a;
    MatrixOperand b;
    Scalar beta;
    MatrixOperand c;
    Index batch = 1;
    BatchTable table;  ///< If not empty, it replaces the scalars and the batch's steps.
};

void multiply(Chain& chain, Product product);

/// For the tuner: on one member, in one way. Expects a `c` with contiguous columns.
void multiply_with(Chain& chain, const Product& product, const Member& member,
                   const GemmParameters& parameters);

}  // namespace yoke::blas
