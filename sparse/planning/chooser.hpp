#pragma once

#include "sparse/planning/speeds.hpp"

namespace yoke::sparse {

/// The parts that a cocktail has at most. The last takes whatever is left.
inline constexpr Index max_parts = 4;

/// The recipe for the next part of a cocktail that has `parts` so far, from the rows that are left.
Recipe choose_recipe(const Target& target, const Speeds& speeds, const Options& options,
                     const Rows& rows, Index parts);

/// What CSR would have to do, for comparing members.
Workload csr_workload(double rows, double entries, Index value_bytes);

}  // namespace yoke::sparse
