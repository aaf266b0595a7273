#pragma once

#include "blas/operations/operands.hpp"
#include "sparse/cocktail.hpp"

namespace yoke::sparse {

struct Product {
    Scalar alpha;
    const Cocktail& a;
    bool conjugates = false;
    blas::MatrixOperand x;
    Scalar beta;
    blas::MatrixOperand y;
};

/// y = alpha a x + beta y, with each shard on its own member. `members` are the chain's.
void multiply(blas::Chain& chain, const Product& product, std::span<const Member> members);

}  // namespace yoke::sparse
