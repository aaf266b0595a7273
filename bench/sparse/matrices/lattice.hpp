// Patterns that follow from a rule, with nothing random.

#pragma once

#include "bench/sparse/matrices/pattern.hpp"

namespace yoke::bench::spmv {

Pattern dense_pattern(int32_t side);

/// On a cube. It has 27 points with its corners and edges, and 7 without.
Pattern stencil_pattern(int32_t side, bool has_corners);

/// The hopping term of lattice QCD on a periodic four-dimensional lattice of an even `side`: four
/// spins and three colours a site, with the even sites first.
Pattern quark_pattern(int32_t side);

/// An epidemic's Markov chain. Its states form a triangle, so its outer diagonals drift.
Pattern epidemic_pattern(int32_t side);

}  // namespace yoke::bench::spmv
