// Each kind of kernel, at a ragged size that is large enough to get it and to be split.

#include "tests/algebra/checks.hpp"

namespace yoke::algebra {
namespace {

using serial::random_table;
using serial::Table;

const serial::Monoid least{infinity<float>, [](double x, double y) { return std::min(x, y); }};

class Mappings : public OnEachTarget {
protected:
    template <class T>
    static void expect(const Matrix<T>& found, const Table& wanted, const char* on_cpu,
                       const char* on_gpu) {
        const std::string plan = explain(found).text;
        EXPECT_NE(plan.find(is_gpu() ? on_gpu : on_cpu), std::string::npos) << plan;
        EXPECT_TRUE(matches(found, wanted)) << plan;
    }
};

TEST_P(Mappings, TransposeAndBroadcast) {
    const Table a = random_table({301, 77}, 1);
    const Table b = random_table({1, 301}, 2);
    expect(upload<int>(a).transposed() - upload<int>(b), zip(transposed(a), b, std::minus<>()),
           "an item each", "an item each");
}

TEST_P(Mappings, LongRowsGetAGroupEach) {
    const Table a = random_table({301, 1003}, 3);
    expect(arg_min_rows(upload<float>(a)), arg_min_rows(a), "items together", "items together");
}

TEST_P(Mappings, ColumnsGetAnItemEach) {
    const Table a = random_table({41, 1003}, 4);
    expect(reduce_columns(upload<float>(a), minimum), transposed(reduce_rows(transposed(a), least)),
           "an item each", "an item each");
}

TEST_P(Mappings, OneLongReductionIsSplit) {
    const Table a = random_table({1, 100'003}, 5);
    expect(sum(upload<int>(a)), reduce_rows(a, serial::plus), "split in", "split in");
}

TEST_P(Mappings, MatrixProductsAreTiled) {
    const Table a = random_table({203, 70}, 6);
    const Table b = random_table({70, 131}, 7);
    expect(product(upload<float>(a), upload<float>(b), min_plus),
           product(a, b, std::plus<>(), least), "4x1 elements", "4x4 elements, local tiles");
}

TEST_P(Mappings, AllPairsShareTilesOfAVector) {
    const Table a = random_table({1301, 1}, 8);
    const auto v = upload<int>(a);
    const auto gaps = reduce_pairs(v, v, plus, [](auto x, auto y) { return abs(x - y); });
    const Table all = zip(a, transposed(a), [](double x, double y) { return std::abs(x - y); });
    expect(gaps, reduce_rows(all, serial::plus), "an item each", "local tiles");
}

TEST_P(Mappings, SparseRowsOfEachLength) {
    for (const Index mean : {1, 40}) {
        const serial::Entries a = serial::random_entries({901, 500}, 9, mean, 90);
        const Table x = random_table({500, 1}, 10);
        expect(product(upload<float>(a), upload<float>(x), min_plus),
               product(a, x, std::plus<>(), least), "an item each",
               mean == 1 ? "an item each" : "items together");
    }
}

TEST_P(Mappings, AFrontierIsPushed) {
    const serial::Monoid either{0, [](double x, double y) { return x != 0 || y != 0; }};
    for (const Index mean : {2, 30}) {
        const serial::Entries a = serial::random_entries({1500, 1100}, 11, mean, 50);
        const Table x = random_table({1100, 1}, 12, 0, 10 * mean);
        const Table wanted = product(
            a, x, [](double edge, double y) { return edge != 0 && y == 0; }, either);
        expect(product(upload<bool>(a), upload<int>(x) == 0, or_and), wanted, "from the frontier",
               "from the frontier");
    }
}

TEST_P(Mappings, KeysGoToTablesOrAreSorted) {
    for (const int key_count : {7, 700, 2500}) {
        const Table keys = random_table({20'011, 1}, 13, -2, key_count + 1);
        const Table values = random_table({20'011, 3}, 14);
        const char* const way = key_count < 1000 ? "a table of" : "sort";
        expect(reduce_by_key(upload<int>(keys), key_count, upload<int>(values), plus),
               reduce_by_key(keys, key_count, values, serial::plus), way, way);
    }
}

TEST_P(Mappings, ScansKeepTheOrderOfTheirOperands) {
    // Most are zero, and each element takes the last that is not.
    const Table a = zip(random_table({3, 5001}, 15), random_table({3, 5001}, 16, 0, 700),
                        [](double x, double y) { return y == 0 ? x : 0; });
    const Monoid latest{0, [](auto x, auto y) { return select(y == 0, x, y); }};
    expect(scan_rows(upload<int>(a), latest),
           scan_rows(a, {0, [](double x, double y) { return y == 0 ? x : y; }}, false),
           "an item each", "128 items together");
}

TEST_P(Mappings, ColumnsAreScannedSideBySide) {
    const Table a = random_table({2100, 70}, 18);
    expect(scan_columns(upload<int>(a), plus, Scan::exclusive),
           transposed(scan_rows(transposed(a), serial::plus, true)), "an item each",
           "an item each");
}

TEST_P(Mappings, SortsAreStable) {
    const Table keys = random_table({1, 20'011}, 17);
    const Table places(1, 20'011, [](Index, Index j) { return j; });
    expect(sorted_order(upload<int>(keys)), sort_rows_by_key(keys, places), "256 keys", "8 keys");
}

INSTANTIATE_TEST_SUITE_P(Algebra, Mappings, testing::Values(Target::cpu, Target::gpu),
                         OnEachTarget::name_of);

}  // namespace
}  // namespace yoke::algebra
