#include "scheduler/auto_policy.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace yoke::scheduler {
namespace {

constexpr double items = 1e6;

/// An invented machine that runs one kernel again and again. Member 0 leads.
struct Machine {
    std::vector<double> peak_rates;
    std::vector<double> whole_seconds;  ///< What each member would take alone.
    bool members_take_turns = false;
    double first_move_seconds = 0;
    double every_move_seconds = 0;

    AutoPolicy policy{MemberId{0}, peak_rates};
    double clock = 0;
    int splits = 0;
    int timings = 0;
    bool data_is_spread = false;
    std::vector<MemberWeight> last_weights;

    /// Returns the mean time of a launch, over the lead's.
    double run(int launches) {
        const double start = clock;
        for (int i = 0; i < launches; ++i) launch();
        return (clock - start) / launches / whole_seconds[0];
    }

    void launch() {
        const Proposal proposal = policy.propose(items, clock);
        const double move = every_move_seconds + (data_is_spread ? 0 : first_move_seconds);
        if (!proposal.weights.empty() && policy.accept(move)) return split(proposal.weights, move);
        clock += whole_seconds[0] + (data_is_spread ? first_move_seconds : 0);
        data_is_spread = false;
        timings += proposal.wants_timing;
        if (proposal.wants_timing) policy.observe_whole(items, whole_seconds[0]);
    }

    void split(const std::vector<MemberWeight>& weights, double move) {
        double total = 0;
        for (const MemberWeight& part : weights) total += part.weight;
        std::vector<ShareTiming> shares;
        double running = 0;
        for (const auto& [member, weight] : weights) {
            const double seconds = whole_seconds[index_of(member)] * weight / total;
            shares.push_back({member, items * weight / total, seconds});
            running = members_take_turns ? running + seconds : std::max(running, seconds);
        }
        const double code_generation = splits++ == 0 ? 0.1 : 0;
        const double wall = move + running + code_generation + 50e-6;
        policy.observe_split(shares, wall, move);
        clock += wall;
        data_is_spread = true;
        last_weights = weights;
    }
};

TEST(AutoPolicy, EqualMembersHalveTheTime) {
    Machine machine{{1, 1}, {0.05, 0.05}};
    machine.run(20);
    EXPECT_NEAR(machine.run(100), 0.5, 0.01);
}

TEST(AutoPolicy, SharesFollowMeasuredSpeedNotTheDataSheet) {
    Machine machine{{10, 9}, {0.1, 0.3}};
    machine.run(20);
    EXPECT_NEAR(machine.run(100), 0.75, 0.04);
    EXPECT_NEAR(machine.last_weights[0].weight / machine.last_weights[1].weight, 3, 0.2);
}

TEST(AutoPolicy, FindsAMemberThatIsFasterThanTheLead) {
    Machine machine{{10, 2}, {0.1, 0.025}};
    machine.run(30);
    EXPECT_NEAR(machine.run(100), 0.2, 0.02);
}

TEST(AutoPolicy, KeepsAGoodPartitionStill) {
    Machine machine{{1, 1}, {0.05, 0.05}};
    machine.run(20);
    const std::vector<MemberWeight> settled = machine.last_weights;
    machine.whole_seconds[1] *= 1.04;
    machine.run(50);
    EXPECT_EQ(machine.last_weights, settled);
}

TEST(AutoPolicy, FollowsAMemberThatSlowsDown) {
    Machine machine{{1, 1}, {0.05, 0.05}};
    machine.run(20);
    machine.whole_seconds[1] *= 3;
    machine.run(20);
    EXPECT_NEAR(machine.run(100), 0.75, 0.05);
}

TEST(AutoPolicy, ASlowCpuBesideAGpuCostsAlmostNothing) {
    Machine machine{{60, 1}, {0.002, 0.4}};
    EXPECT_NEAR(machine.run(1000), 1, 1e-9);
    EXPECT_LT(machine.run(100'000), 1.01);
    EXPECT_GT(machine.splits, 0) << "it never measured the CPU";
    EXPECT_LT(machine.splits, 20);
}

TEST(AutoPolicy, GivesUpOnMembersThatShareTheirCores) {
    Machine machine{{1, 1}, {0.05, 0.05}, true};
    EXPECT_LT(machine.run(2000), 1.01);
    EXPECT_LT(machine.splits, 20);
}

TEST(AutoPolicy, GivesUpWhenDataMovesForEveryLaunch) {
    Machine machine{{1, 1}, {0.01, 0.01}, false, 0, 0.02};
    EXPECT_LT(machine.run(10'000), 1.02);
    EXPECT_LT(machine.splits, 30);
}

TEST(AutoPolicy, PaysForOneLargeMoveOnceTheKernelHasRunLongEnough) {
    Machine machine{{1, 1}, {0.01, 0.01}, false, 1.0};
    machine.run(100);
    EXPECT_EQ(machine.splits, 0);
    machine.run(1000);
    EXPECT_NEAR(machine.run(100), 0.5, 0.02);
}

TEST(AutoPolicy, NeverSplitsAndSeldomTimesTinyLaunches) {
    Machine machine{{1, 1}, {20e-6, 20e-6}};
    machine.run(100'000);
    EXPECT_EQ(machine.splits, 0);
    EXPECT_LT(machine.timings, 100);
}

TEST(AutoPolicy, GivesNothingToAnExcludedMember) {
    Machine machine{{1, 1, 1}, {0.05, 0.05, 0.05}};
    machine.policy.exclude(MemberId{1});
    machine.run(50);
    ASSERT_EQ(machine.last_weights.size(), 2U);
    EXPECT_EQ(machine.last_weights[1].member, MemberId{2});
}

}  // namespace
}  // namespace yoke::scheduler
