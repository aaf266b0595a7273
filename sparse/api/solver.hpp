#pragma once

#include "sparse/host/rows.hpp"

namespace yoke::sparse {

/// Empty unless the matrix is square.
std::vector<std::byte> diagonal_of(const Rows& rows);

struct System {
    const UntypedMatrix& a;
    std::span<const std::byte> diagonal;
    blas::VectorView b;
    blas::VectorView x;
};

/// Expects valid arguments, and at least one row.
Solution run_solver(const System& system, cl_command_queue queue, const SolverOptions& options);

}  // namespace yoke::sparse
