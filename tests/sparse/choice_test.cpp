// What the analysis chooses, for invented members.

#include <gmock/gmock.h>

#include <fstream>
#include <numeric>

#include "sparse/planning/chooser.hpp"
#include "sparse/planning/sharing.hpp"
#include "tests/sparse/samples.hpp"
#include "toolkit/process.hpp"

namespace yoke::sparse::test {
namespace {

using enum Format;
using testing::AnyOf;
using testing::ElementsAre;

Member invented(bool is_cpu, Index units, bool is_lead = true) {
    Member member;
    member.identity = is_cpu ? "A CPU" : "A GPU";
    member.is_cpu = is_cpu;
    member.is_lead = is_lead;
    member.has_double = true;
    member.units = units;
    member.max_buffer_bytes = Index{1} << 34;
    return member;
}

std::vector<Recipe> recipes_for(Sample sample, const Options& options = {},
                                std::span<const Measurement> measurements = {}) {
    const Member member = invented(true, 1);
    const Target target{context(), queue(), Precision::f64, member};
    std::vector<Recipe> recipes;
    for (Rows rows = rows_of(sample.arrays(Precision::f64)); rows.entries() > 0;) {
        recipes.push_back(choose_recipe(
            target, Speeds(member, Precision::f64, std::ssize(sample.row), measurements), options,
            rows, std::ssize(recipes)));
        make_part(target, recipes.back(), rows, recipes.size() == 1);
    }
    return recipes;
}

TEST(Choice, DenseDiagonalsAreExtractedAndTheRestGoesToAFlatFormat) {
    Sample sample = stencil(300);
    for (Index i = 0; i < 500; ++i) sample.add(i * 173 % sample.rows, i * 7919 % sample.columns, 1);
    const std::vector<Recipe> recipes = recipes_for(sample);
    ASSERT_EQ(recipes.size(), 2);
    EXPECT_THAT(recipes[0].diagonals, ElementsAre(-300, -1, 0, 1, 300));
    EXPECT_THAT(recipes[1].format, AnyOf(csr, coo));
}

TEST(Choice, BlocksAreFoundWithTheirShape) {
    const Recipe first = recipes_for(blocks_of_three(5000)).front();
    EXPECT_TRUE(is_blocked(first.format));
    EXPECT_EQ(first.block.rows, 3);
    EXPECT_EQ(first.block.columns, 3);
}

TEST(Choice, BlocksFollowNodesThatAreOutOfLine) {
    Sample sample = uneven_mesh(5000);
    const UntypedMatrix a = sample.stored(Precision::f64, {bcsr, 3, 3});
    EXPECT_LT(a.report().parts.front().stored_values, 1.15 * a.report().entries);
    EXPECT_TRUE(is_blocked(recipes_for(sample).front().format));
}

TEST(Choice, OneProductDoesNotRepayAConversion) {
    EXPECT_EQ(recipes_for(blocks_of_three(5000), {.expected_products = 1}).front().format, csr);
}

TEST(Choice, StoredMeasurementsOverrideTheModel) {
    const ScratchFolder folder;
    const std::filesystem::path table = folder.path() / "table.json";
    std::ofstream(table) << R"({"format": "yoke-tuning", "version": 1, "spmv": [
        {"member": "A CPU", "precision": "double", "format": "csr", "entries": 500000, "row_length": 6, "seconds": 1e-3,
         "workload": {"bytes": 6e6, "values": 5e5, "indices": 5e5, "rows": 9e4, "serial_steps": 0}}]})";
    Measurement quick = read_measurements(table).at(0);
    quick.format = coo;
    quick.seconds = 1e-5;
    store_measurement(table, quick);
    for (const Format slow : {dia, bdia, ell, sell, bcsr, bell, sbell})
        store_measurement(table, {"A CPU", Precision::f64, slow, 500'000, 6, quick.workload, 1e-3});
    EXPECT_EQ(recipes_for(stencil(300), {}, read_measurements(table)).front().format, coo);
}

std::vector<Index> row_counts(Index side, const std::vector<Member>& members) {
    Sample sample = stencil(side);
    std::vector<Index> counts(members.size());
    for (const Allotment& rows :
         share_rows(rows_of(sample.arrays(Precision::f64)), members, Precision::f64, {}))
        counts[rows.member] += rows.row_count;
    return counts;
}

TEST(Choice, RowsAreSharedOnlyWhereThatPays) {
    const Member cpu = invented(true, 1);
    Member other = invented(true, 1, false);
    EXPECT_THAT(row_counts(20, {other, cpu}), ElementsAre(0, 400));
    EXPECT_THAT(row_counts(600, {invented(true, 16, false), invented(false, 132)}),
                ElementsAre(0, 360'000));
    Sample dense = sample_of("dense", 2400, 600, [](Index) {
        std::vector<Index> all(600);
        std::iota(all.begin(), all.end(), 0);
        return all;
    });
    other.slowdown = 3;
    const std::vector<Member> pair{cpu, other};
    const auto shares = share_rows(rows_of(dense.arrays(Precision::f64)), pair, Precision::f64, {});
    ASSERT_EQ(shares.size(), 2);
    EXPECT_NEAR(shares[0].row_count, 1800, 24);
}

}  // namespace
}  // namespace yoke::sparse::test
