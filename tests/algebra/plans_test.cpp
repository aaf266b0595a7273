// What is fused, stored, shared and reused.

#include <algorithm>
#include <thread>

#include "examples/algebra/bfs.hpp"
#include "examples/algebra/kmeans.hpp"
#include "examples/algebra/nbody.hpp"
#include "tests/algebra/checks.hpp"

namespace yoke::algebra {
namespace {

using serial::random_table;
using serial::Table;
using Names = std::vector<std::string>;

Index occurrences(const std::string& text, const std::string& part) {
    Index count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

Names mappings_of(const Explanation& plan) {
    Names mappings;
    for (const Explanation::Task& task : plan.tasks) mappings.push_back(task.mapping);
    return mappings;
}

TEST(Fusion, FiveStepsAndAReductionReadTheirInputsOnce) {
    const Table xs = random_table({100'000, 1}, 1);
    const Table ys = random_table({100'000, 1}, 2);
    const auto x = upload<int>(xs);
    const auto y = upload<int>(ys);
    const auto a = x * y;
    const auto b = a + x;
    const auto c = abs(b);
    const auto d = c - y;
    const auto e = max(d, a);
    const auto total = sum(e);

    const Explanation plan = explain(total);
    ASSERT_EQ(plan.tasks.size(), 1U) << plan.text;
    EXPECT_EQ(plan.tasks[0].fused, (Names{"multiply", "add", "abs", "subtract", "max", "reduce"}));
    EXPECT_EQ(plan.tasks[0].bytes_read, 800'000);
    // The third load is the second kernel's, of the parts' sums.
    EXPECT_EQ(occurrences(plan.source, "= in"), 3) << plan.source;

    const Statistics before = statistics();
    const Table each =
        zip(xs, ys, [](double p, double q) { return std::max(std::abs(p * q + p) - q, p * q); });
    EXPECT_TRUE(matches(total, reduce_rows(transposed(each), serial::plus)));
    EXPECT_LT(statistics().bytes_allocated - before.bytes_allocated, 20'000);
}

TEST(Fusion, NBodyStoresNoMatrixOfPairs) {
    const Vector<examples::Float4> bodies(std::vector<examples::Float4>(100'000));
    for (const Target target : {Target::gpu, Target::cpu, Target::lead_member}) {
        set_target(target);
        const Explanation plan = explain(examples::nbody(bodies, 0.01F));
        ASSERT_EQ(plan.tasks.size(), 1U) << plan.text;
        EXPECT_EQ(plan.tasks[0].bytes_read, 1'600'000);
        EXPECT_EQ(plan.tasks[0].bytes_written, 1'600'000);
        EXPECT_LT(plan.peak_bytes, 64 << 20);
    }
}

TEST(Fusion, EqualPartsAreComputedOnce) {
    const auto x = upload<float>(random_table({300, 300}, 3));
    const auto one = sum(x * 2);
    const auto same = sum(x * 2);
    EXPECT_EQ(explain(one, same).text, explain(one).text);
    const auto other = sum(x * 3);
    EXPECT_EQ(explain(one, other).tasks.size(), 2 * explain(one).tasks.size());
    evaluate(one, same, other);
    EXPECT_EQ(same.value(), one.value());
    EXPECT_EQ(2 * other.value(), 3 * one.value());
}

TEST(Fusion, AMapOfAReductionAndAReductionOfAResultNeedNoPassOfTheirOwn) {
    const Table table = random_table({500, 200}, 4);
    const auto x = upload<int>(table);
    const auto doubled = x + x;
    const auto sums = reduce_rows(doubled, plus) - 1;
    EXPECT_EQ(explain(doubled, sums).tasks.size(), 1U);
    evaluate(doubled, sums);
    const Table wanted = zip(table, table, std::plus<>());
    EXPECT_TRUE(matches(doubled, wanted));
    EXPECT_TRUE(matches(sums, reduce_rows(wanted, {-1, std::plus<>()})));
}

TEST(Costs, WhatIsDearAndUsedOftenIsStoredAndWhatIsCheapIsNot) {
    const auto v = upload<float>(random_table({20'000, 1}, 5));
    const auto pairs = [&](const Vector<float>& w) {
        return explain(reduce_rows(v * w.transposed(), maximum)).tasks.size();
    };
    EXPECT_EQ(pairs(exp(v)), 2U);
    EXPECT_EQ(pairs(v.slice({19'999, -1, -1}, {0, 1})), 1U);

    const auto twice = [](const Matrix<float>& m) {
        return explain(reduce_rows(m, plus), reduce_columns(m, plus)).peak_bytes;
    };
    const auto w = v.slice({0, 2000}, {0, 1});
    const auto dear = [](auto x, auto y) {
        for (int i = 0; i < 40; ++i) x = sin(x) + exp(y * x);
        return x;
    };
    EXPECT_LT(twice(w + w.transposed()), 16'000'000);
    EXPECT_GE(twice(zip(w, w.transposed(), dear)), 16'000'000);
}

TEST(Costs, AFactorThatWouldBeReadAcrossItsRowsIsTurnedFirst) {
    const auto a = upload<float>(random_table({600, 600}, 6));
    EXPECT_EQ(explain(product(a, a.transposed(), min_plus)).tasks.size(), 2U);
    EXPECT_EQ(explain(product(a.transposed(), a, min_plus)).tasks.size(), 1U);
}

TEST(Costs, TheInputThatNeedsMostMemoryGoesFirst) {
    const auto x = upload<float>(random_table({400, 400}, 6));
    const auto large_result = scan_rows(x, plus);
    const auto small_result = reduce_rows(scan_rows(scan_rows(x, minimum), maximum), plus);
    const Explanation plan = explain(product(large_result, small_result, min_plus));
    // The other order would hold three matrices at once.
    EXPECT_LT(plan.peak_bytes, 2.1 * 640'000) << plan.text;
}

TEST(Costs, PlainProductsGoToTheLibraries) {
    const Table a = random_table({700, 400}, 7);
    const Table b = random_table({700, 40}, 8);
    const Table x = random_table({400, 1}, 9);
    const serial::Entries s = serial::random_entries({300, 700}, 10, 5, 20);
    const serial::Entries flipped{{700, 300}, s.columns, s.rows, s.values};
    const auto expect = [](const char* library, const Matrix<float>& found, const Table& wanted) {
        EXPECT_EQ(std::ranges::count(mappings_of(explain(found)), library), 1);
        EXPECT_TRUE(matches(found, wanted));
    };
    const auto plain = [](const auto& left, const Table& right) {
        return product(left, right, std::multiplies<>(), serial::plus);
    };
    const auto on_device = upload<float>(a);
    expect("blas/", product(on_device.transposed(), upload<float>(b)), plain(transposed(a), b));
    expect("blas/", product(on_device, upload<float>(x)), plain(a, x));
    expect("blas/", product(upload<float>(transposed(x)), on_device.transposed()),
           transposed(plain(a, x)));
    expect("sparse/", product(upload<float>(s), upload<float>(b)), plain(s, b));
    expect("sparse/", product(upload<float>(transposed(b)), upload<float>(flipped)),
           transposed(plain(s, b)));
    // Storing this factor would take longer than the product.
    EXPECT_EQ(explain(product(on_device + 1, upload<float>(x))).tasks.size(), 1U);
}

TEST(Loops, CompileOnceAndKeepTheirDataOnTheDevice) {
    const auto points = upload<float>(random_table({5000, 3}, 11));
    auto centres = upload<float>(random_table({20, 3}, 12));
    examples::kmeans(points, centres, 3);
    const Statistics before = statistics();
    examples::kmeans(points, centres, 20);
    const Statistics after = statistics();
    EXPECT_EQ(after.plans_reused - before.plans_reused, 20);
    EXPECT_EQ(after.plans_made, before.plans_made);
    EXPECT_EQ(after.kernels_built, before.kernels_built);
    EXPECT_EQ(after.buffers_made, before.buffers_made);
    EXPECT_EQ(after.bytes_uploaded, before.bytes_uploaded);
    EXPECT_EQ(after.bytes_downloaded, before.bytes_downloaded);
}

TEST(Loops, ThatNeverEvaluateTheirStateStillSettleOnOnePlan) {
    const Table table = random_table({100, 100}, 13);
    const auto rows = upload<int>(table);
    Vector<int> state = filled(1, 100, 0);
    double wanted = 0;
    Statistics before;
    for (int i = 0; i < 100; ++i) {
        if (i == 5) before = statistics();
        state = state + rows.row(i) * i;
        for (int j = 0; j < 100; ++j) wanted += table(i, j) * i;
        ASSERT_EQ(sum(state).value(), wanted);
    }
    EXPECT_EQ(statistics().plans_made, before.plans_made);
}

TEST(Loops, SearchALongPathRoundByRound) {
    std::vector<std::int32_t> from(301);
    std::vector<std::int32_t> to(301);
    for (int i = 0; i < 301; ++i) to[i] = (from[i] = i) + 1;
    const SparseMatrix<bool> path({303, 303}, from, to, std::vector(301, true));
    const Table wanted(
        303, 1, [](Index i, Index) { return i < 2 || i == 302 ? examples::unreached : i - 2; });
    for (const Target target : {Target::gpu, Target::cpu, Target::lead_member}) {
        set_target(target);
        const Index plans = statistics().plans_made;
        EXPECT_TRUE(matches(examples::bfs(path, 2), wanted));
        EXPECT_EQ(statistics().plans_made - plans, 2);
    }
}

TEST(Loops, RunOnSeveralThreadsThatShareAnExpression) {
    const auto shared = generate(1000, [](auto i) { return i * i % 7; });
    std::array<int, 4> totals{};
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (int& total : totals) {
        threads.emplace_back([&] {
            for (int i = 0; i < 50; ++i) total += sum(shared + i).value();
        });
    }
    threads.clear();
    for (const int total : totals) EXPECT_EQ(total, 50 * 2001 + 1225 * 1000);
}

TEST(Explain, DrawsEachTaskBetweenItsMatrices) {
    const auto x = upload<float>(random_table({6, 4}, 14));
    const Explanation plan = explain(-x);
    EXPECT_EQ(plan.text,
              "1. negate: an item each\n   does   negate\n   reads  m0 (6x4 float)\n"
              "   writes m1 (6x4 float)\nAt most 96 bytes of results and temporaries\n");
    EXPECT_EQ(plan.graphviz, R"dot(digraph plan {
    t1 [shape=box, label="1. negate\nnegate\nan item each"];
    m0 [label="m0 (6x4 float)"];
    m0 -> t1;
    m1 [label="m1 (6x4 float)"];
    t1 -> m1;
}
)dot");
    EXPECT_EQ(occurrences(plan.source, "kernel void negate_"), 1);
    EXPECT_TRUE(explain(x).tasks.empty());
}

}  // namespace
}  // namespace yoke::algebra
