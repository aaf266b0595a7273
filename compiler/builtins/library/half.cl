// A function that is not here is computed in single precision and rounded.

#include "prelude.cl"
#include "representation.cl"

half fma(half x, half y, half z) { return (double)x * (double)y + (double)z; }
