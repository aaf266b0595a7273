#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "tests/analysis/analysed_kernel.hpp"

namespace yoke::compiler {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Work-items 16 to 31 of 64.
constexpr GroupRange second_quarter{1, {}, {8, 1, 1}, {8, 1, 1}, {2, 0, 0}, {4, 1, 1}};

enum Parameter : std::uint32_t { row, col, val, x, y };

/// A banded matrix of 64 rows. Row r has its three entries at 3 r, in the columns from r + 100.
class IndexArrayTest : public testing::Test {
protected:
    IndexArrayTest() {
        for (int index = 0; index <= 64; ++index) arrays_[row].push_back(3 * index);
        for (int index = 0; index < 192; ++index)
            arrays_[col].push_back(100 + index / 3 + index % 3);
    }

    std::vector<Footprint> footprints_of(const std::string& body,
                                         const GroupRange& groups = second_quarter) {
        summary_ = analyse(
            "kernel void k(global int* row, global uint* col, global char* val, global char* x, "
            "global char* y) { int i = get_global_id(0);" +
                body + "}",
            "-w");
        const IndexReader reader = [&, answer = reader_of(arrays_)](const IndexQuery& query) {
            EXPECT_TRUE(asked_.emplace(query.argument, query.begin_bytes, query.end_bytes).second);
            return answer(query);
        };
        asked_.clear();
        return evaluate(
            summary_,
            {buffer(4 * arrays_[row].size()), buffer(4 * 192), buffer(), buffer(), buffer()},
            groups, reader);
    }

    std::map<std::uint32_t, std::vector<std::int32_t>> arrays_;
    KernelSummary summary_;
    std::set<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>> asked_;
};

constexpr const char* scalar_rows =
    "int s = 0; for (int j = row[i]; j < row[i + 1]; ++j) s += val[j] * x[col[j]]; y[i] = s;";

TEST_F(IndexArrayTest, CsrRowsReadOnlyTheirPart) {
    for (const char* body : {
             scalar_rows,
             "y[i] = 0; uint end = row[i + 1];"
             "for (uint j = row[i]; j < end; j++) y[i] += val[j] * x[col[j]];",
             "int2 r = vload2(0, row + i); global char* v = val + r.x; y[i] = 0;"
             "for (global uint* c = col + r.x; c < col + r.y; ++c) y[i] += val[c - col] * x[*c];",
         }) {
        SCOPED_TRACE(body);
        const std::vector<Footprint> footprints = footprints_of(body);
        EXPECT_THAT(summary_.index_arguments, ElementsAre(row, col));
        EXPECT_EQ(describe(footprints[val].may_read), "48+48");
        EXPECT_EQ(describe(footprints[col].may_read), "192+192");
        EXPECT_EQ(describe(footprints[x].may_read), "116+18");
        EXPECT_EQ(describe(footprints[val].known_read) + describe(footprints[x].known_read), "");
        EXPECT_EQ(describe(footprints[y].must_write), "16+16");
    }
}

TEST_F(IndexArrayTest, LanesThatShareARowStayInsideTheMatrix) {
    const GroupRange last_rows{1, {}, {32, 1, 1}, {64, 1, 1}, {60, 0, 0}, {64, 1, 1}};
    const std::vector<Footprint> footprints = footprints_of(
        "int r = i / 32, lane = i & 31;"
        "for (int j = row[r] + lane; j < row[r + 1]; j += 32) y[i] += val[j] * x[col[j]];",
        last_rows);
    EXPECT_EQ(describe(footprints[val].may_read), "180+12");
    EXPECT_EQ(describe(footprints[x].may_read), "160+6");
}

TEST_F(IndexArrayTest, GathersScattersAndAtomicsAreBoundedButNeverKnown) {
    const std::vector<Footprint> footprints =
        footprints_of("y[row[i]] = x[col[i]]; atomic_inc((global int*)val + row[i]);");
    EXPECT_EQ(describe(footprints[x].may_read), "106+6");
    EXPECT_EQ(describe(footprints[y].may_write), "48+46");
    EXPECT_FALSE(footprints[y].writes_unbounded);
    EXPECT_EQ(describe(footprints[y].must_write) + describe(footprints[y].known_write), "");
    EXPECT_EQ(describe(footprints[val].atomics.at(0).ranges), "192+184");
}

TEST_F(IndexArrayTest, OneElementServesAsACountOrAPitch) {
    const std::vector<Footprint> footprints = footprints_of(
        "for (int j = i; j < row[60]; j += 64) x[j] = 1;"
        "val[i * row[2]] = 1; if (i < row[7]) y[i] = 1;");
    EXPECT_EQ(describe(footprints[x].may_write), "16+16/3*64");
    EXPECT_EQ(describe(footprints[val].may_write), "96+1/16*6");
    EXPECT_EQ(describe(footprints[val].must_write) + describe(footprints[val].known_write), "");
    EXPECT_EQ(describe(footprints[y].may_write), "16+5");
    EXPECT_EQ(describe(footprints[y].known_write), "16+5");
}

TEST_F(IndexArrayTest, LanesOfVectorsShareOneScan) {
    arrays_[col][64] = 7;
    arrays_[col][127] = 900;
    const std::vector<Footprint> footprints =
        footprints_of("uint4 c = ((global uint4*)col)[i]; y[c.y] = 1; val[c.w] = x[c.x];");
    EXPECT_EQ(describe(footprints[x].may_read), "7+894");
    EXPECT_EQ(describe(footprints[val].may_write), "123+778");
    std::uint64_t scanned_bytes = 0;
    for (const auto& [argument, begin, end] : asked_) scanned_bytes += end - begin;
    EXPECT_LE(scanned_bytes, 17 * sizeof(std::uint32_t[4]));
}

TEST_F(IndexArrayTest, NegativeMarksAreLeftToTheirGuard) {
    arrays_[row][20] = -1;
    EXPECT_EQ(describe(footprints_of("int j = row[i]; if (j >= 0) y[j + 5] = 1;")[y].may_write),
              "5+94");
}

TEST_F(IndexArrayTest, NothingIsAssumedOfWhatIsDeclinedWrittenMisalignedOrOutside) {
    for (const char* body :
         {"y[row[i + 40]] = 1;", "y[row[i - 17]] = 1;", "y[row[i]] = row[0] = 1;",
          "y[*(global int*)((global char*)row + i)] = 1;"}) {
        EXPECT_TRUE(footprints_of(body)[y].writes_unbounded) << body;
        EXPECT_THAT(asked_, IsEmpty());
    }
    arrays_.erase(col);
    EXPECT_TRUE(footprints_of("y[col[0] - col[0]] = 1;")[y].writes_unbounded);
    const std::vector<Footprint> footprints = footprints_of(scalar_rows);
    EXPECT_EQ(describe(footprints[val].may_read), "48+48");
    EXPECT_EQ(describe(footprints[x].may_read), "0+1000000");
}

TEST_F(IndexArrayTest, PixelsKeysAndFlagsAreNotScanned) {
    footprints_of(
        "y[i] = x[val[i]] + x[col[i] & 255] + x[col[i] >> 24] + x[((global ushort*)col)[i]];"
        "if (row[i] > 3) y[i] += row[i]; for (int j = 0; j < row[i]; ++j) y[i] += 1;"
        "y[i] += x[col[i] & (get_global_size(0) - 1)];"
        "typedef struct { int key[7], length; } Word; y[i] += x[((global Word*)row)[i].length];");
    EXPECT_THAT(summary_.index_arguments, IsEmpty());
}

}  // namespace
}  // namespace yoke::compiler
