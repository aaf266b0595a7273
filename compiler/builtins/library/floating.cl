// Single and double precision. Each part builds on those before it.

#include "prelude.cl"

#include "representation.cl"

#include "arithmetic.cl"

#include "exponential.cl"

#include "trigonometric.cl"
