#pragma once

#include "blas/operations/operands.hpp"

namespace yoke::blas {

/// The elements of a tile, or the least number in a reduction.
inline constexpr Index vector_tile_size = 2048;

/// Work for kernels/map_vectors.cl. The vectors are of one size, but for ROTM's parameters in `z`.
struct VectorMap {
    enum Kind { scal, copy, swap, axpy, had, rot, rotm };

    Kind kind;
    VectorOperand x;
    VectorOperand y;
    VectorOperand z;
    Scalar alpha;  ///< ROT's cosine.
    Scalar beta;   ///< ROT's sine.
    BatchTable batch;
};

void map_vectors(Chain& chain, const VectorMap& map);

void make_rotation(Chain& chain, ElementView a, ElementView b, ElementView c, ElementView s);

void make_modified_rotation(Chain& chain, ElementView d1, ElementView d2, ElementView x1,
                            ElementView y1, ElementView param);

}  // namespace yoke::blas
