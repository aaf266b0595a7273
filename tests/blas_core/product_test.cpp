// Products and solves on random views, with every way to multiply that the lead member can run.

#include "blas/operations/triangular.hpp"
#include "blas/tuning/gemm_candidates.hpp"
#include "blas/tuning/trial.hpp"
#include "tests/blas_core/model.hpp"
#include "toolkit/process.hpp"

namespace yoke::blas::test {
namespace {

class Views : public testing::TestWithParam<Precision> {
protected:
    Index pick(Index least, Index most) { return least + random_() % (most - least + 1); }
    template <class Enum>
    Enum any_of(Enum last) {
        return static_cast<Enum>(pick(0, static_cast<Index>(last)));
    }

    untyped::On on() const { return {queue(), GetParam()}; }
    Scalar scalar() { return narrowed(Scalar(pick(1, 2), pick(-1, 1)), GetParam()); }

    StoredMatrix dense(Index rows, Index columns, Structure structure = Structure::general) {
        return {GetParam(),
                {.rows = rows,
                 .columns = columns,
                 .layout = any_of(Layout::row_major),
                 .structure = structure,
                 .triangle = any_of(Triangle::lower)},
                random_};
    }

    StoredMatrix any_matrix(Index rows, Index columns, Structure structure) {
        const bool is_general = structure == Structure::general;
        return {GetParam(),
                {.rows = rows,
                 .columns = columns,
                 .layout = any_of(Layout::row_major),
                 .storage = any_of(is_general ? Storage::banded : Storage::packed),
                 .structure = structure,
                 .triangle = any_of(Triangle::lower),
                 .diagonal = any_of(Diagonal::unit),
                 .diagonals_below = pick(0, 2) * pick(0, 70),
                 .diagonals_above = pick(0, 2) * pick(0, 70),
                 .is_conjugated = pick(0, 1) == 1},
                random_};
    }

    void expect_product(const StoredMatrix& a, const StoredMatrix& b, const StoredMatrix& c,
                        Scalar alpha) {
        const Scalar beta = pick(0, 1) == 0 ? 0 : scalar();
        untyped::gemm(on(), alpha, a.view, b.view, beta, c.view);
        EXPECT_TRUE(c.holds(product(alpha, a.meaning, b.meaning, beta, c.meaning)))
            << c.view.rows << " x " << c.view.columns << " x " << a.view.columns;
    }

    /// One product of each kind whose sizes are near these.
    void expect_products(Index m, Index n, Index k) {
        expect_product(dense(m, k), dense(k, n), dense(m, n), scalar());
        expect_product(any_matrix(m, m, any_of(Structure::triangular)), dense(m, n), dense(m, n),
                       1);
        expect_product(dense(n, k), dense(k, n), dense(n, n, Structure::symmetric), scalar());
    }

    std::mt19937 random_{static_cast<unsigned>(testing::UnitTest::GetInstance()->random_seed() *
                                               (std::getenv("GTEST_RANDOM_SEED") != nullptr))};
};

TEST_P(Views, ProductsOfAnyStructureAreExact) {
    for (int round = 0; round < 12; ++round) {
        const Index m = round % 4 == 0 ? pick(513, 540) : pick(1, 150);
        expect_products(m, round % 3 == 0 ? 1 : pick(2, 60), pick(0, 300));
        expect_product(dense(round % 2 + 1, m), any_matrix(m, m, any_of(Structure::triangular)),
                       dense(round % 2 + 1, m), 1);
    }
}

TEST_P(Views, ALongRowIsSummedInSlices) {
    for (int round = 0; round < 4; ++round)
        expect_product(dense(3, 9000), dense(9000, 1), dense(3, 1), 1);
}

TEST_P(Views, ASolveUndoesAProductInPlace) {
    for (int round = 0; round < 16; ++round) {
        const Index n = pick(1, 300);
        const Index other = round % 4 == 0 ? 1 : round == 1 ? 530 : pick(2, 40);
        const bool is_left = round % 3 != 0;
        const Side side = is_left ? Side::left : Side::right;
        const StoredMatrix a = any_matrix(n, n, Structure::triangular);
        const StoredMatrix b = is_left ? dense(n, other) : dense(other, n);
        const Scalar sign = round % 2 == 0 ? 1 : -1;
        untyped::trmm(on(), side, sign, a.view, b.view);
        ASSERT_TRUE(b.holds(is_left ? product(sign, a.meaning, b.meaning, 0, b.meaning)
                                    : product(sign, b.meaning, a.meaning, 0, b.meaning)))
            << round;
        untyped::trsm(on(), side, sign, a.view, b.view);
        ASSERT_TRUE(b.holds(b.meaning)) << round;
    }
}

void solve_as_gpu(Precision precision, const MatrixView& a, const MatrixView& b) {
    Chain chain({queue(), precision});
    Member gpu = chain.members().front();
    gpu.is_cpu = false;
    gpu.local_bytes = 48 << 10;

    solve_for({&gpu, 1}, chain, 1, MatrixOperand::of(a), MatrixOperand::of(b));
    chain.finish();
}

TEST_P(Views, TheGpusKernelSolvesOnAnyMember) {
    for (int round = 0; round < 2; ++round) {
        const Index n = pick(257, 330);
        const StoredMatrix a = round == 0 ? dense(n, n, Structure::triangular)
                                          : any_matrix(n, n, Structure::triangular);
        const StoredMatrix b = dense(n, pick(33, 70));
        untyped::trmm(on(), Side::left, 1, a.view, b.view);
        solve_as_gpu(GetParam(), a.view, b.view);
        ASSERT_TRUE(b.holds(b.meaning)) << round;
    }
}

TEST(Solve, DividesByNumbersWhoseReciprocalsAreOutOfRange) {
    std::mt19937 random(1);
    StoredMatrix a(Precision::f64, {.rows = 2, .columns = 2, .structure = Structure::triangular},
                   random);
    StoredMatrix b(Precision::f64, {.rows = 2, .columns = 1}, random);
    Dense diagonal(2, 2);
    diagonal.values = {0x1p-1070, 0, 0, 0x1p1023};
    a.assign(diagonal);
    Dense column(2, 1);
    column.values = {0x3p-1070, 0x1p1020};
    b.assign(column);
    solve_as_gpu(Precision::f64, a.view, b.view);
    column.values = {3, 0.125};
    EXPECT_TRUE(b.holds(column));
}

TEST_P(Views, ACopyExpandsAnyStructure) {
    for (int round = 0; round < 8; ++round) {
        const Index n = pick(1, 300);
        const StoredMatrix a = any_matrix(n, n, any_of(Structure::triangular));
        const StoredMatrix b = dense(n, n);
        untyped::omatcopy(on(), 1, a.view, b.view);
        EXPECT_TRUE(b.holds(a.meaning)) << round;
    }
}

/// A CPU also runs the GPUs' kernels, but takes long to compile them, so it gets one of each
/// method.
std::vector<GemmParameters> candidates_for(Member member, Precision precision,
                                           const GemmShape& shape) {
    const bool is_cpu = std::exchange(member.is_cpu, false);
    std::vector<GemmParameters> candidates = first_candidates(member, precision, shape);
    if (!is_cpu) return candidates;
    using enum GemmParameters::Method;
    return {{direct, false, 32, 16, 8, 4, 4, 2, 0, 3}, {packed, false, 64, 32, 8, 8, 4, 3}};
}

TEST_P(Views, EveryCandidateIsExact) {
    const Member member = Device::of(queue())->members(GetParam()).front();
    const GemmShape shape{300, 300, 280};
    const ScratchFolder folder;
    const std::string usual = usual_table_path();
    setenv("YOKE_TUNING", (folder.path() / "table").c_str(), 1);
    Trial trial(queue(), GetParam(), {520, 260, 70, 2});
    for (const GemmParameters& parameters : candidates_for(member, GetParam(), shape)) {
        SCOPED_TRACE(parameters.describe());
        // Unlike a routine, a trial has nothing to fall back on.
        EXPECT_TRUE(trial.is_right(member, parameters));
        TuningTable::store(usual_table_path(), {member.identity, GetParam(), shape, parameters});
        clear_cache();
        expect_products(pick(257, 330), pick(257, 330), pick(257, 330));
    }
    setenv("YOKE_TUNING", usual.c_str(), 1);
    clear_cache();
}

INSTANTIATE_TEST_SUITE_P(Precisions, Views,
                         testing::Values(Precision::f16, Precision::f32, Precision::f64,
                                         Precision::complex_f32, Precision::complex_f64),
                         [](const auto& info) {
                             std::string name(precision_names[static_cast<int>(info.param)]);
                             std::erase(name, '-');
                             return name;
                         });

}  // namespace
}  // namespace yoke::blas::test
