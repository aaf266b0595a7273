#include <gtest/gtest.h>

#include <map>
#include <random>

#include "scheduler/auto/kernel_speeds.hpp"
#include "scheduler/auto/piece_dealer.hpp"
#include "tests/scheduler/invented_run.hpp"

namespace yoke::scheduler {
namespace {

constexpr MemberId first{0};
constexpr MemberId second{1};

TEST(Estimate, IgnoresAStallAndFollowsALastingChange) {
    Estimate estimate;
    for (const double sample : {1.0, 1.0, 1.0, 50.0, 1.0}) estimate.add(sample);
    EXPECT_EQ(estimate.value(), 1);
    for (int launch = 0; launch < 3; ++launch) estimate.add(3);
    EXPECT_EQ(estimate.value(), 3);
}

TEST(WorkCurve, MovesWorkToWhereItWasFound) {
    WorkCurve curve;
    EXPECT_DOUBLE_EQ(curve.correct({{0.5, 1, 3}}), 2);
    EXPECT_DOUBLE_EQ(curve.work_before(0.5), 0.25);
    EXPECT_DOUBLE_EQ(curve.position_after(0.625), 0.75);
}

TEST(WorkCurve, StaysSmallAndRisingUnderAnyCorrections) {
    std::mt19937 random(7);
    std::uniform_real_distribution<double> unit;
    WorkCurve curve;
    for (int step = 0; step < 2000; ++step) {
        const double from = unit(random);
        curve.correct(
            {{from, from + (1 - from) * unit(random), std::pow(1e6, unit(random) - 0.5)}});
        ASSERT_LE(curve.points().size(), WorkCurve::max_points);
        ASSERT_EQ(WorkCurve(curve.points()).points().size(), curve.points().size());
    }
}

TEST(MachineCosts, ChargesEachLinkThatMissingBytesCross) {
    const MachineCosts costs{{gpu, gpu, host_engine}};
    RegionMap<MemorySet> holders(3'000'000'000, MemorySet(MemoryId::zeros));
    holders.assign(Range{0, 1'000'000'000}, MemorySet(private_memory_of(first)));
    holders.assign(Range{1'000'000'000, 2'000'000'000}, MemorySet(MemoryId::host));
    const Region all(Range{0, 3'000'000'000});
    EXPECT_NEAR(costs.fetch_seconds(holders, all, private_memory_of(first)), 0.1, 1e-3);
    EXPECT_NEAR(costs.fetch_seconds(holders, all, private_memory_of(second)), 0.3, 1e-3);
    EXPECT_NEAR(costs.fetch_seconds(holders, all, MemoryId::host), 0.1, 1e-3);
}

TEST(KernelSpeeds, SharesFollowAMemberThatSlowsDown) {
    const MachineCosts costs{{private_engine(), private_engine()}};
    KernelSpeeds speeds(costs, {1e6, 1e3});
    const auto run = [&](double slowdown) {
        for (int launch = 0; launch < 4; ++launch)
            speeds.observe({1e6, 0, {{first, 0, 0.5, 0.5}, {second, 0.5, 1, 0.5 * slowdown}}});
        return speeds.balanced(1e6, {}).front().weight;
    };
    EXPECT_NEAR(run(1), 0.5, 1e-6);
    EXPECT_NEAR(run(3), 0.75, 1e-6);
    EXPECT_NEAR(run(1), 0.5, 1e-6);
}

TEST(KernelSpeeds, OneStallInANewShareLeavesTheCurveAlone) {
    const MachineCosts costs{{private_engine(), private_engine()}};
    KernelSpeeds speeds(costs, {1, 1});
    speeds.observe({1, 0, {{first, 0, 1, 1}}});
    for (const double seconds : {1.2, 0.5, 0.5})
        speeds.observe({1, 0, {{first, 0, 0.5, 0.5}, {second, 0.5, 1, seconds}}});
    EXPECT_DOUBLE_EQ(speeds.curve().work_before(0.5), 0.5);
    EXPECT_DOUBLE_EQ(speeds.in_company(second), 1);
}

TEST(KernelSpeeds, ExcusesOneColdRunButNotTwoInARow) {
    const MachineCosts costs{{private_engine(), private_engine()}};
    KernelSpeeds speeds(costs, {1, 1});
    speeds.observe({1, 0, {{first, 0, 1, 1}}});
    const LaunchTiming cold{1, 0, {{second, 0, 1, 4}}, std::nullopt, 10};
    speeds.observe(cold);
    EXPECT_EQ(speeds.alone(second), 1);
    speeds.observe(cold);
    speeds.observe({1, 0, {{second, 0, 1, 4}}});
    EXPECT_EQ(speeds.alone(second), 4);
}

TEST(KernelSpeeds, ExpectsACpuToBeNearerAGpuInKernelsThatMemoryBinds) {
    const MachineCosts machine{{{MemberKind::gpu, 60, 100}, {MemberKind::engine, 1, 10, true}}};
    const auto cpu_over_gpu = [&](double gpu_seconds) {
        KernelSpeeds speeds(machine, {1e8, 1e6, 2.2e9});
        speeds.observe(LaunchTiming{1e8, 0, {{MemberId{0}, 0, 1, gpu_seconds}}});
        return speeds.alone(MemberId{1}) / speeds.alone(MemberId{0});
    };
    EXPECT_NEAR(cpu_over_gpu(1e-3), 2200.0 / 160, 0.01);
    EXPECT_NEAR(cpu_over_gpu(1), 60, 0.2);
}

TEST(KernelSpeeds, KeepsTheRateOfItsOwnBuffersCopiesForEachMember) {
    const MachineCosts machine{{{MemberKind::gpu, 60, 100}, {MemberKind::engine, 1, 10, true}}};
    KernelSpeeds speeds(machine, {1e8, 1e6});
    TimedCopies copies{MemberId{0}, 1e9, 1};
    copies += {MemberId{1}, 1e9, 0.01};
    copies += {MemberId{1}, 1e9, 0.03};
    speeds.observe(copies);
    KernelSpeeds next(machine, {1e8, 1e6});
    next.recall(speeds.lessons());
    EXPECT_DOUBLE_EQ(next.copy_bytes_per_second(MemberId{1}), 50e9);
    EXPECT_EQ(next.copy_bytes_per_second(MemberId{0}), machine.bytes_per_second(MemberId{0}));
}

TEST(KernelSpeeds, GivesNothingToAnExcludedMember) {
    const MachineCosts costs{std::vector(3, private_engine())};
    const Partition partition = KernelSpeeds(costs, {1e6, 1e3}).balanced(1e6, MemberMask(0b010));
    EXPECT_EQ(partition, (Partition{{first, 0.5}, {MemberId{2}, 0.5}}));
}

/// Returns when the last piece ended, and counts each slab's runs.
double deal_out(const PiecePlan& plan, auto&& seconds_for, std::vector<int>& runs) {
    PieceDealer dealer(plan);
    std::multimap<double, std::tuple<MemberId, Range, double>> running;
    std::map<MemberId, double> free_at;
    const auto feed = [&](MemberId member, double now) {
        for (Range piece; !(piece = dealer.deal(member)).empty();) {
            const double start = std::max(now, free_at[member]);
            const double seconds = seconds_for(member, piece, start);
            running.emplace(free_at[member] = start + seconds, std::tuple(member, piece, seconds));
            for (std::uint64_t slab = piece.begin; slab < piece.end; ++slab) ++runs.at(slab);
        }
        if (free_at[member] <= now) dealer.leave(member);
    };
    for (const PiecePlan::Hand& hand : plan.hands) dealer.join(hand.member);
    for (const PiecePlan::Hand& hand : plan.hands) feed(hand.member, 0);
    double now = 0;
    for (; !running.empty(); running.erase(running.begin())) {
        const auto [member, piece, seconds] = running.begin()->second;
        now = running.begin()->first;
        dealer.observe(member, piece, seconds);
        feed(member, now);
    }
    EXPECT_TRUE(dealer.take_rest().empty());
    return now;
}

TEST(PieceDealer, DealsEverySlabOnceWhateverTheTimes) {
    std::mt19937 random(11);
    std::uniform_real_distribution<double> unit(0.01, 1);
    for (int round = 0; round < 300; ++round) {
        PiecePlan plan{.slabs = 1 + random() % 500, .is_scouting = round % 2 == 0};
        for (std::size_t member = 0, count = 1 + random() % 6; member < count; ++member)
            plan.hands.push_back(
                {static_cast<MemberId>(member), unit(random), unit(random), 1 + random() % 9});
        std::vector<int> runs(plan.slabs);
        deal_out(
            plan, [&](MemberId, Range, double) { return std::pow(unit(random), 3); }, runs);
        ASSERT_EQ(runs, std::vector<int>(plan.slabs, 1)) << round;
    }
}

TEST(PieceDealer, MakesUpForAMemberThatSlowsDownInMidLaunch) {
    const PiecePlan plan{{{first, 0.5, 1}, {second, 0.5, 1}}, 0, 1000};
    const auto seconds_for = [](MemberId member, Range piece, double start) {
        return static_cast<double>(piece.size()) / 1000 * (member == second && start > 0.1 ? 4 : 1);
    };
    std::vector<int> runs(plan.slabs);
    // The best possible is 0.74, and even shares would take 1.7.
    EXPECT_LT(deal_out(plan, seconds_for, runs), 0.82);
}

TEST(PieceDealer, KeepsARefusedPieceForTheEnd) {
    PieceDealer dealer({{{first, 1, 1}}, 0, 100});
    const Range kept = dealer.deal(first);
    dealer.take_back(first, dealer.deal(first));
    EXPECT_EQ(dealer.take_rest(), (std::vector<Range>{{kept.end, 100}}));
}

}  // namespace
}  // namespace yoke::scheduler
