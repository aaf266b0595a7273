#include "tests/sparse/samples.hpp"

namespace yoke::sparse::test {
namespace {

using enum Precision;
using enum SolverOptions::Method;
using enum Solution::Outcome;

/// A chain whose diagonal is uneven and dominant. `below` and `above` are its neighbours.
Sample chain_of(Index n, Scalar below, Scalar above) {
    Sample sample{"chain", n, n};
    for (Index i = 0; i < n; ++i) {
        sample.add(i, i, 4.0 + i % 5 * (i % 97) * 10);
        if (i > 0) sample.add(i, i - 1, below);
        if (i + 1 < n) sample.add(i, i + 1, above);
    }
    return sample;
}

/// It solves for a known x, and checks that if it converges.
Solution solved(Sample sample, Precision precision, const SolverOptions& options) {
    const auto wanted = [](Index i) { return static_cast<double>(i % 7) - 3; };
    Numbers b(sample.rows);
    for (std::size_t e = 0; e < sample.row.size(); ++e)
        b[sample.row[e]] += sample.values[e] * wanted(sample.column[e]);
    const auto b_buffer = buffer_of(b, precision);
    const auto x_buffer = buffer_of(Numbers(sample.rows), precision);
    const Solution solution = sample.stored(precision).solve(
        queue(), {b_buffer.get(), sample.rows}, {x_buffer.get(), sample.rows}, options);
    const Numbers x = contents(x_buffer, sample.rows, precision);
    double worst = 0;
    for (Index i = 0; i < sample.rows; ++i) worst = std::max(worst, std::abs(x[i] - wanted(i)));
    if (solution.outcome == converged) {
        EXPECT_LT(worst, 1e-3);
    }
    return solution;
}

TEST(Solver, CgSolvesRealAndHermitianSystemsAndJacobiHelps) {
    Index reports = 0;
    const Solution with = solved(chain_of(7000, -1, -1), f64,
                                 {cg, true, 1e-11, 999, [&](Index, double) { ++reports; }});
    const Solution without = solved(chain_of(7000, -1, -1), f64, {cg, false, 1e-11});
    EXPECT_EQ(with.outcome, converged);
    EXPECT_EQ(without.outcome, converged);
    EXPECT_EQ(reports, with.iterations);
    EXPECT_LT(4 * with.iterations, without.iterations);
    EXPECT_EQ(solved(chain_of(500, {1, 1}, {1, -1}), complex_f64, {cg, true, 1e-11}).outcome,
              converged);
}

TEST(Solver, BicgstabSolvesSystemsThatAreNotSymmetric) {
    EXPECT_EQ(solved(chain_of(7000, -2, 1), f64, {bicgstab, true, 1e-11}).outcome, converged);
    EXPECT_EQ(solved(chain_of(500, {0, 2}, {1, 1}), complex_f64, {bicgstab, false, 1e-11}).outcome,
              converged);
    EXPECT_EQ(solved(chain_of(1, 0, 0), f32, {bicgstab}).iterations, 1);
}

TEST(Solver, SaysWhenItHasNotConverged) {
    const Solution cut_short = solved(chain_of(500, -1, -1), f64, {cg, false, 1e-11, 3});
    EXPECT_EQ(cut_short.outcome, out_of_iterations);
    EXPECT_EQ(cut_short.iterations, 3);
    EXPECT_GT(cut_short.residual, 1e-3);
    Sample turning{"turning", 2, 2};
    turning.add(0, 1, 1);
    turning.add(1, 0, -1);
    EXPECT_EQ(solved(turning, f64, {cg}).outcome, broke_down);
}

}  // namespace
}  // namespace yoke::sparse::test
