#pragma once

#include "bench/sparse/matrices/lengths.hpp"
#include "bench/sparse/matrices/pattern.hpp"

namespace yoke::bench::spmv {

/// A cloud of nodes, each coupled to its nearest by dense blocks.
struct Mesh {
    int32_t rows = 0;
    Lengths lengths;  ///< In entries, but its `run` is in nodes.
    int32_t unknowns = 3;
    /// Of the nodes, these have fewer unknowns, which puts later blocks out of alignment.
    double constrained_share = 0;
    /// The cross-section, in nodes. The third side is as long as the rows need.
    int32_t width = 1;
    int32_t depth = 1;
    /// Of the lattice's sites, these have no node, which makes the neighbours' offsets drift.
    double vacant_share = 0;
    /// The numbering is shuffled within groups of so many sites.
    int32_t shuffled_sites = 1;
};

Pattern mesh_pattern(const Mesh& mesh, uint64_t seed);

}  // namespace yoke::bench::spmv
