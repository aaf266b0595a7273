#pragma once

#include "blas/classic/call.hpp"

namespace yoke::blas::classic {

/// A call's arrays, with the transpositions applied. Those that the routine lacks are empty.
struct Operands {
    MatrixView a, b, c;
    VectorView x, y;
};

inline VectorView vector_of(const Array& array, Index size) {
    return {.buffer = array.buffer, .size = size, .offset = array.offset, .increment = array.step};
}

/// For the routines of levels 2 and 3, and OMATCOPY. It checks nothing, and takes any values.
Operands operands_of(const Call& call);

}  // namespace yoke::blas::classic
