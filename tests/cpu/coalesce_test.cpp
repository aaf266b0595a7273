#include <numeric>

#include "tests/cpu/engine.hpp"

namespace yoke::compiler {
namespace {

using std::uint32_t;
using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;

const Values in = test_input();

uint32_t sum_of(uint32_t first, uint32_t count) {
    return std::accumulate(&in[first], &in[first + count], 0U);
}

TEST(Coalescing, KeepsOneCounterForALoopAroundABarrier) {
    const Outcome outcome =
        expect_results(R"(
        local uint s[64];
        s[l] = in[g];
        for (uint stride = 32 + in[0] / 0xffffffffu; stride > 0; stride /= 2) {
            SYNC;
            if (l < stride) s[l] += s[l + stride];
        }
        SYNC;
        out[g] = s[0];)",
                       line_of_groups(3, 64), [](uint32_t g) { return sum_of(g / 64 * 64, 64); });
    EXPECT_TRUE(outcome.applied("uniform-control"));
    EXPECT_TRUE(outcome.applied("skip-idle"));
    EXPECT_THAT(outcome.remarks,
                Contains(Field(&Remark::text, HasSubstr(" 0 saved for each packet"))));
}

TEST(Coalescing, RunsByRowsWhenTheKernelReadsNothingOfItsLaunch) {
    const Launch launch{.dimensions = 2, .global_size = {32, 8, 1}, .local_size = {32, 8, 1}};
    const std::string body = "size_t i = get_local_id(1) * 32 + get_local_id(0); out[i] = in[i];";
    const Outcome outcome = run_body(body, launch, specialise(launch), 256);
    EXPECT_EQ(outcome.out, Values(in.begin(), in.begin() + 256));
    EXPECT_TRUE(outcome.applied("row-order"));
}

TEST(Coalescing, CountsFinishedWorkItemsAsArrived) {
    const Outcome outcome = expect_results(R"(
        local uint s[40];
        s[l] = 0;
        if (g >= 59) return;
        for (uint round = 0; round < 50; ++round) {
            s[l] += 1;
            if (round == l) return;
            SYNC;
            out[g] = s[l / 2];
            SYNC;
        })",
                                           line_of_groups(3, 40), [](uint32_t g) {
                                               return g >= 59 || g % 40 == 0 ? 0 : g % 40 / 2 + 1;
                                           });
    EXPECT_TRUE(outcome.applied("uniform-control"));
}

TEST(Coalescing, OrdersTheStoresOfAWorkItemThatThenReturns) {
    expect_results(R"(
        local uint s[1];
        if (l == 23) { s[0] = group + 5; return; }
        SYNC;
        out[g] = s[0];)",
                   line_of_groups(2, 24), [](uint32_t g) { return g % 24 == 23 ? 0 : g / 24 + 5; });
}

TEST(Coalescing, FinishesWhenWorkItemsPassDifferentNumbersOfBarriers) {
    const Outcome outcome = expect_results(
        R"(
        for (uint i = 0; i < l % 5; ++i) { out[g] += i + 1; SYNC; }
        SYNC;
        out[g] += 100;)",
        line_of_groups(2, 37), [](uint32_t g) { return 100 + g % 37 % 5 * (g % 37 % 5 + 1) / 2; });
    EXPECT_THAT(outcome.remarks,
                Contains(AllOf(Field(&Remark::pass, "uniform-control"),
                               Field(&Remark::applied, false), Field(&Remark::line, 2))));
}

TEST(Coalescing, SavesForEachWorkItemALoadThatAStoreFollows) {
    expect_results(R"(
        local uint s[1];
        if (l == 0) s[0] = 4;
        SYNC;
        const uint seen = s[0];
        if (l == 0) s[0] = seen + 1;
        SYNC;
        if (l == 0) out[g] = 10 * seen + s[0];)",
                   line_of_groups(1, 64), [](uint32_t g) { return g == 0 ? 45 : 0; });
}

TEST(Coalescing, KeepsOddAndOverAlignedPrivateArraysAcrossBarriers) {
    expect_results(R"(
        uchar odd[7];
        uint wide[3] __attribute__((aligned(1024)));
        for (uint i = 0; i < 7; ++i) odd[(i + l) % 7] = l + i;
        wide[l % 3] = g;
        out[g] = (size_t)wide;
        SYNC;
        out[group * N + (l + 1) % N] %= 1024;
        SYNC;
        out[g] += odd[(l + 2) % 7] + wide[l % 3];)",
                   line_of_groups(2, 11), [](uint32_t g) { return g % 11 + 2 + g; });
}

TEST(Coalescing, MovesPrivateArraysTooLargeForAStackToScratch) {
    expect_results(R"(
        uint big[3000000];
        for (uint i = 0; i < 3000000; i += 1000) big[i] = i + g;
        out[g] = big[in[g] % 3000 * 1000];)",
                   line_of_groups(2, 2), [](uint32_t g) { return in[g] % 3000 * 1000 + g; });
}

TEST(Coalescing, LetsASmallOverrunOfALocalArrayHarmNothing) {
    expect_results(R"(
        local uint first[16], second[16];
        second[l] = l;
        SYNC;
        first[l + 8 + in[0] / 0xffffffffu] = 99;
        SYNC;
        out[g] = second[15 - l] + first[8];)",
                   line_of_groups(1, 16), [](uint32_t g) { return 15 - g + 99; });
}

TEST(Coalescing, RunsLoopFreeKernelsARowAtATime) {
    const Launch launch{2, {0, 0, 0}, {48, 6, 1}, {16, 3, 1}};
    const Outcome outcome = expect_results(
        "out[get_global_id(1) * 48 + get_global_id(0)] = get_local_id(1) + 10 * get_group_id(0);",
        launch, [](uint32_t g) { return g / 48 % 3 + g % 48 / 16 * 10; });
    EXPECT_TRUE(outcome.applied("row-order"));
}

TEST(Coalescing, RunsEveryWorkItemPastAGuardThatWraps) {
    expect_results(R"(
        local uint s[64];
        s[l] = 1;
        for (uint step = 1u << 30; step < 3u << 30; step += (1u << 30) + in[0] / 0xffffffffu) {
            SYNC;
            if ((uint)get_local_id(0) * step < 5) s[l] += 10;
        }
        SYNC;
        out[g] = s[63 - l];)",
                   line_of_groups(1, 64), [](uint32_t g) {
                       return g % 4 == 3 ? 21 : g % 2 == 1 ? 11 : 1;
                   });
}

TEST(Lockstep, FinishesAReductionThroughVolatileMemory) {
    const Outcome outcome = expect_results(
        R"(
        volatile local uint s[128];
        s[l] = in[g];
        SYNC;
        if (l < 64) s[l] += s[l + 64];
        SYNC;
        if (l < 32) for (uint stride = 32; stride > 0; stride /= 2) s[l] += s[l + stride];
        if (l == 0) out[g] = s[0];)",
        line_of_groups(2, 128), [](uint32_t g) { return g % 128 == 0 ? sum_of(g, 128) : 0; });
    EXPECT_TRUE(outcome.applied("lockstep"));
}

TEST(Lockstep, ScansEachWarpWithoutVolatile) {
    expect_results(R"(
        local uint s[80];
        const uint lane = get_local_id(0);
        s[lane] = in[g];
        for (uint step = 1; step < 32; step *= 2) {
            if (lane % 32 >= step) s[lane] += s[lane - step];
        }
        out[g] = s[lane];)",
                   line_of_groups(2, 80),
                   [](uint32_t g) { return sum_of(g - g % 80 % 32, g % 80 % 32 + 1); });
}

TEST(LocalMemory, LosesOnlyTheBarriersThatOrderNothing) {
    const Outcome outcome =
        expect_results(R"(
        local uint s[20];
        SYNC;
        s[l] = g;
        SYNC;
        out[g] = s[19 - l];)",
                       line_of_groups(2, 20), [](uint32_t g) { return g / 20 * 20 + 19 - g % 20; });
    std::vector<uint32_t> lines;
    for (const Remark& remark : outcome.remarks) {
        if (remark.pass == "remove-barriers") lines.push_back(remark.line);
    }
    EXPECT_THAT(lines, testing::ElementsAre(3));
}

TEST(LocalMemory, ReadsAStagedCopyFromItsSourceUnlessThatChanges) {
    const auto staged_from = [](const std::string& source) {
        return "local uint s[32]; s[get_local_id(0)] = " + source +
               "[g]; SYNC; out[g] = s[(l + 1) % 32] + 1;";
    };
    const Outcome constant =
        expect_results(staged_from("in"), line_of_groups(2, 32),
                       [](uint32_t g) { return in[g / 32 * 32 + (g + 1) % 32] + 1; });
    EXPECT_TRUE(constant.applied("forward-copies"));
    EXPECT_TRUE(constant.applied("remove-barriers"));
    const Outcome changing =
        expect_results(staged_from("out"), line_of_groups(2, 32), [](uint32_t) { return 1; });
    EXPECT_FALSE(changing.applied("forward-copies"));
}

TEST(LocalMemory, PrefetchesTheTilesOfATranspose) {
    const Launch launch{2, {0, 0, 0}, {32, 32, 1}, {16, 16, 1}};
    const Outcome outcome = run_body(R"(
        local uint tile[16][17];
        const int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16, top = get_group_id(1) * 16;
        tile[y][x] = in[(top + y) * 32 + left + x];
        SYNC;
        out[(left + y) * 32 + top + x] = tile[x][y];)",
                                     launch, specialise(launch, {"scalar-if-faster"}), 1024);
    for (uint32_t item = 0; item < 1024; ++item)
        ASSERT_EQ(outcome.out[item], in[item % 32 * 32 + item / 32]);
    EXPECT_TRUE(outcome.applied("prefetch"));
}

TEST(LocalMemory, CountsEveryCollidingAtomicWithoutLocks) {
    const Outcome outcome = expect_results(R"(
        local uint counts[3];
        if (l < 3) counts[l] = 0;
        SYNC;
        atomic_add(&counts[l % 3], 2);
        SYNC;
        out[g] = counts[l % 3];)",
                                           line_of_groups(2, 48), [](uint32_t) { return 32; });
    EXPECT_TRUE(outcome.applied("local-atomics"));
}

}  // namespace
}  // namespace yoke::compiler
