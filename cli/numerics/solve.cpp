#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "blas/device/precision.hpp"
#include "cli/numerics/problem.hpp"
#include "cli/quantities.hpp"

namespace yoke::cli {
namespace {

using blas::Index;
using Clock = std::chrono::steady_clock;
using Method = sparse::SolverOptions::Method;
using Outcome = sparse::Solution::Outcome;

bool may_be_positive_definite(const Problem& problem) {
    using Symmetry = sparse::MarketForm::Symmetry;
    const sparse::Triplets& a = problem.triplets();
    const Symmetry symmetry = problem.form().symmetry;
    if (symmetry != Symmetry::hermitian && symmetry != Symmetry::symmetric) return false;
    std::vector<double> diagonal(a.rows);
    for (std::size_t entry = 0; entry < a.row.size(); ++entry) {
        if (a.is_complex && symmetry == Symmetry::symmetric && a.values[2 * entry + 1] != 0)
            return false;
        if (a.row[entry] == a.column[entry])
            diagonal[a.row[entry]] += a.values[entry << a.is_complex];
    }
    return std::ranges::all_of(diagonal, [](double value) { return value > 0; });
}

/// A line at each power of two, and at least every second. A terminal keeps only the last.
class Progress {
public:
    void operator()(Index iteration, double residual) {
        const auto period = std::chrono::milliseconds(is_terminal_ ? 100 : 1000);
        if ((iteration & (iteration - 1)) != 0 && Clock::now() - last_ < period) return;
        last_ = Clock::now();
        fmt::print(stderr, "iteration {:6}  residual {:.2e}{}", iteration, residual,
                   is_terminal_ ? '\r' : '\n');
    }

private:
    bool is_terminal_ = isatty(STDERR_FILENO) == 1;
    Clock::time_point last_;
};

}  // namespace

bool solve(const SolveRequest& request) {
    const Problem problem(request, false, "--b");
    const sparse::Triplets& triplets = problem.triplets();
    if (triplets.rows != triplets.columns) {
        throw std::runtime_error(fmt::format("{} is {} by {}, and a system must be square",
                                             request.file, triplets.rows, triplets.columns));
    }
    const sparse::UntypedMatrix a = problem.store(problem.options());
    problem.describe(a);
    std::fflush(stdout);

    const bool uses_cg =
        request.method == "cg" || (request.method == "auto" && may_be_positive_definite(problem));
    const sparse::SolverOptions options{
        uses_cg ? Method::cg : Method::bicgstab, !request.has_no_preconditioner,
        request.tolerance.value_or(blas::is_double(problem.precision()) ? 1e-8 : 1e-4),
        request.max_iterations, Progress()};
    bool all_converged = true;
    for (Index vector = 0; vector < problem.input().columns; ++vector) {
        const Clock::time_point start = Clock::now();
        const auto [outcome, iterations, residual] =
            a.solve(problem.queue(), {problem.input().buffer, a.rows(), vector * a.rows()},
                    {problem.output().buffer, a.rows(), vector * a.rows()}, options);
        fmt::print("{}{} {} after {} iterations and {}, with a residual of {:.2e}.\n",
                   uses_cg ? "CG" : "BiCGStab", options.uses_jacobi ? " with Jacobi" : "",
                   outcome == Outcome::converged           ? "converged"
                   : outcome == Outcome::out_of_iterations ? "did not converge"
                                                           : "made no more progress",
                   iterations,
                   format_duration(std::chrono::duration<double>(Clock::now() - start).count()),
                   residual);
        all_converged &= outcome == Outcome::converged;
    }
    problem.write_output();
    return all_converged;
}

}  // namespace yoke::cli
