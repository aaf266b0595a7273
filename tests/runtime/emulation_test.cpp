#include "runtime/support/emulation.hpp"

#include <gtest/gtest.h>

namespace yoke::runtime {
namespace {

constexpr std::uint64_t us = 1000;

TEST(Emulation, AKernelTakesThatManyTimesAsLong) {
    EXPECT_EQ((Emulation{2.5}).kernel_ns(100), 250U);
    EXPECT_EQ((Emulation{1, 1e9}).kernel_ns(100), 100U);
    EXPECT_EQ((Emulation{1e6}).kernel_ns(std::uint64_t{1} << 50), 1'000'000'000'000'000'000U);
}

TEST(Emulation, ATransferTakesTheLongerOfTheLinksTimeAndItsOwn) {
    const Emulation link{50, 2e9};
    EXPECT_EQ(link.transfer_ns(100, 4001), 2001U);
    EXPECT_EQ(link.transfer_ns(3000, 4001), 3000U);
    EXPECT_EQ((Emulation{50}).transfer_ns(100, 4001), 100U);
}

TEST(EmulatedTimeline, QueuedOperationsLoseNothingToLateWaking) {
    EmulatedTimeline timeline;
    for (std::uint64_t i = 0; i < 100; ++i) {
        const std::uint64_t end_ns = timeline.plan({0, {i * 50 * us, (i + 1) * 50 * us}, 150 * us});
        const TimeSpan times = timeline.conclude(end_ns + 70 * us, true);
        EXPECT_EQ(times.start_ns, i * 150 * us);
        EXPECT_EQ(times.end_ns, (i + 1) * 150 * us);
    }
}

TEST(EmulatedTimeline, AProgramThatWaitsForEachKernelPaysForLateWakingOnce) {
    EmulatedTimeline timeline;
    std::uint64_t now_ns = 0;
    for (int i = 0; i < 100; ++i) {
        now_ns = timeline.plan({now_ns, {now_ns, now_ns + 50 * us}, 150 * us}) + 70 * us;
        EXPECT_EQ(timeline.conclude(now_ns, false).end_ns, now_ns);
    }
    EXPECT_EQ(now_ns, (100 * 150 + 70) * us);
}

TEST(EmulatedTimeline, AStallIsRepaidOnlyInPartAndNeverOutOfRealTime) {
    EmulatedTimeline timeline;
    std::uint64_t now_ns = timeline.plan({0, {0, 200 * us}, 600 * us}) + 50'000 * us;
    timeline.conclude(now_ns, false);
    for (const std::uint64_t expected_us : {200, 200, 400, 600}) {
        const std::uint64_t end_ns = timeline.plan({now_ns, {now_ns, now_ns + 200 * us}, 600 * us});
        EXPECT_EQ(end_ns - now_ns, expected_us * us);
        now_ns = timeline.conclude(end_ns, false).end_ns;
    }
}

TEST(EmulatedTimeline, AnExactOperationNeitherOwesNorRepays) {
    EmulatedTimeline timeline;
    timeline.conclude(timeline.plan({0, {0, 10}, 100}) + 30, false);
    EXPECT_EQ(timeline.plan({1000, {1000, 1010}, 100, true}), 1100U);
    EXPECT_EQ(timeline.conclude(1500, false).end_ns, 1100U);
    EXPECT_EQ(timeline.plan({2000, {2000, 2010}, 100}), 2070U);
}

TEST(EmulatedTimeline, AnOperationStartsWhenItIsReadyAndHasReallyStarted) {
    EmulatedTimeline timeline;
    EXPECT_EQ(timeline.plan({500, {100, 110}, 30}), 530U);
    timeline.conclude(530, false);
    EXPECT_EQ(timeline.plan({600, {900, 910}, 30}), 930U);
}

}  // namespace
}  // namespace yoke::runtime
