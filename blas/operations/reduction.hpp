#pragma once

#include "blas/operations/operands.hpp"

namespace yoke::blas {

/// Work for kernels/reduce.cl.
struct Reduction {
    enum Kind { dot, nrm2, asum, sum, amax, amin, max, min };

    Kind kind;
    VectorOperand x;
    VectorOperand y;  ///< Only for `dot`.
    ElementView result;
    Index result_bytes;
};

void reduce(Chain& chain, const Reduction& reduction);

}  // namespace yoke::blas
