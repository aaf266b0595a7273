#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/analysis/analysed_kernel.hpp"

namespace yoke::compiler {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

/// Groups 2 and 3 of eight work-items each.
constexpr GroupRange second_quarter{1, {}, {8, 1, 1}, {8, 1, 1}, {2, 0, 0}, {4, 1, 1}};

KernelSummary analyse_with(const std::vector<std::string>& directives, const std::string& body) {
    std::string source =
        "#define G get_group_id(0)\nkernel void k(global short* p, global int* data, int n) {\n";
    for (const std::string& directive : directives) source += "#pragma yoke " + directive + "\n";
    return analyse(source + "int i = get_global_id(0);" + body + "}");
}

Footprint footprint_of(const KernelSummary& summary, const IndexReader& reader = {}) {
    return evaluate(summary, {buffer(1000), buffer(4 * 64), value(10)}, second_quarter, reader)[0];
}

TEST(StatedRanges, BoundTheirKindOfAccessAndAreKnown) {
    const Footprint footprint = footprint_of(
        analyse_with({"writes(p, G * n, (G + 1) * n)"},
                     "p[data[i]] = p[data[i] + 1]; atomic_inc((global int*)p + data[i]);"));
    EXPECT_EQ(describe(footprint.may_write), "40+40");
    EXPECT_EQ(describe(footprint.known_write), "40+40");
    EXPECT_EQ(describe(footprint.atomics.at(0).ranges), "40+40");
    EXPECT_EQ(describe(footprint.must_write), "");
    EXPECT_FALSE(footprint.writes_unbounded);
    EXPECT_EQ(footprint.store_unit_bytes, 2U);
    EXPECT_EQ(describe(footprint.may_read), "0+1000");
    EXPECT_EQ(describe(footprint.known_read), "");
}

TEST(StatedRanges, AddUpAndKeepTheirGaps) {
    const Footprint footprint = footprint_of(
        analyse_with({"reads(p, G * n, G * n + 3)", "reads(p, 498, 600)", "reads(p, 9, 2)"},
                     "data[i] = p[data[i]];"));
    EXPECT_EQ(describe(footprint.may_read), "40+6/2*20 996+4");
    EXPECT_EQ(describe(footprint.known_read), "40+6/2*20 996+4");
}

TEST(StatedRanges, OnlyNarrowWhatIsInferred) {
    const Footprint footprint =
        footprint_of(analyse_with({"reads(p, 0, 400)", "writes(p, 0, 20)"}, "p[i] = p[i + 100];"));
    EXPECT_EQ(describe(footprint.may_read), "232+32");
    EXPECT_EQ(describe(footprint.may_write), "32+8");
    EXPECT_EQ(describe(footprint.must_write), "32+8");
}

TEST(StatedRanges, FollowIndexArraysWhenThoseCanBeRead) {
    const KernelSummary summary = analyse_with(
        {"writes(p, 5L + (uint)data[G], 5L + (uint)data[G + 1])"}, "p[(int)sqrt((float)i)] = 1;");
    EXPECT_THAT(summary.index_arguments, ElementsAre(1));
    std::vector<std::int32_t> starts(64);
    for (int index = 0; index < 64; ++index) starts[index] = index * index;
    EXPECT_EQ(describe(footprint_of(summary, reader_of({{1, starts}})).known_write), "18+24");
    EXPECT_EQ(describe(footprint_of(summary).may_write), "10+990");
    EXPECT_EQ(describe(footprint_of(summary).known_write), "");
}

TEST(StatedRanges, ThatCannotBeFollowedAreReportedAndVoidTheirKind) {
    const KernelSummary summary = analyse_with({"writes(p, 0, 1)", "writes(p, 1, (int)(n * 1.5f))",
                                                "reads(data, 0, p[0])", "reads(p, 0, mul24(n, 2))"},
                                               "p[data[i]] = p[data[i]];");
    EXPECT_THAT(summary.ignored_directives,
                ElementsAre(StartsWith("writes of 'p'"), StartsWith("reads of 'data'")));
    EXPECT_TRUE(footprint_of(summary).writes_unbounded);
    EXPECT_EQ(describe(footprint_of(summary).may_read), "0+40");
    EXPECT_THAT(analyse_with({"reads(p, 0, n > 3 ? n : 3)"}, "").ignored_directives, IsEmpty());
}

}  // namespace
}  // namespace yoke::compiler
