// The policy's behaviour over whole programs, on simulated machines.

#include <gtest/gtest.h>

#include "tests/scheduler/invented_run.hpp"

namespace yoke::scheduler {
namespace {

using Program = InventedRun;
using enum Step::Kind;

constexpr std::uint64_t megabyte = 1 << 20;
const Step::Use small = Program::changes(1, 64 << 10);

/// Launches one kernel again and again, and waits for each.
Program repeating(std::vector<MemberCosts> members, const Program::Kernel& kernel, int launches) {
    Program program(std::move(members));
    for (const Step::Use& use : kernel.uses) program.transfer(write, use);
    for (int launch = 0; launch < launches; ++launch) {
        program.launch(0, kernel);
        program.finish();
    }
    return program;
}

/// Nine tenths of the work lies in the last quarter of the groups.
WorkCurve uneven() {
    return WorkCurve({{0, 0}, {0.75, 0.1}, {1, 1}});
}

TEST(AutoPolicy, ReachesTheMembersSummedSpeed) {
    for (const double second : {1.0, 1 / 3.0}) {
        for (const WorkCurve& curve : {WorkCurve(), uneven()}) {
            Program program =
                repeating({private_engine(), private_engine(second)}, {5e-3, {small}}, 200);
            program.facts(0).curve = curve;
            EXPECT_LT(program.over_lead(program.automatic()), 1.07 / (1 + second)) << second;
        }
    }
}

TEST(AutoPolicy, UsesSixtyFourMembers) {
    const Program program = repeating(std::vector(max_members, private_engine()), {2, {small}}, 5);
    EXPECT_LT(program.over_lead(program.automatic()), 1.0 / 40);
}

TEST(AutoPolicy, SharesOutAnUnevenKernelThatRunsOnce) {
    for (const double second : {1.0, 1 / 3.0}) {
        Program program = repeating({private_engine(), private_engine(second)}, {1, {small}}, 1);
        program.facts(0).curve = uneven();
        EXPECT_LT(program.over_lead(program.automatic()), 1.08 / (1 + second)) << second;
    }
}

TEST(AutoPolicy, KeepsAShortFirstLaunchAndItsDataOnTheLead) {
    const Program program = repeating({private_engine(), private_engine()},
                                      {4e-3, {Program::changes(1, 64 * megabyte)}}, 1);
    const RunSummary run = program.automatic();
    EXPECT_EQ(run.members[1].bytes_in, 0);
    EXPECT_LT(program.over_lead(run), 1.02);
}

TEST(AutoPolicy, LosesNextToNothingToAVerySlowMember) {
    const Program program =
        repeating({private_engine(), private_engine(0.02)}, {5e-3, {small}}, 3000);
    EXPECT_LT(program.over_lead(program.automatic()), 1.01);
}

TEST(AutoPolicy, FindsAMemberThatItsDataSheetUnderrates) {
    Program program = repeating({gpu, host_engine}, {20e-3, {small}}, 2000);
    program.facts(0).kind_factors = {0.01, 0, 1};
    EXPECT_LT(program.over_lead(program.automatic()), 0.5);
    EXPECT_LT(program.over_lead(program.warm()), 0.22);
}

TEST(AutoPolicy, GivesUpOnMembersThatShareTheirCores) {
    Program program = repeating({private_engine(), private_engine()}, {5e-3, {small}}, 2000);
    program.facts(0).company_factor = 2.2;
    const RunSummary run = program.automatic();
    EXPECT_LT(program.over_lead(run), 1.01);
    EXPECT_LT(run.kernels[0].split_launches, 60U);
}

TEST(AutoPolicy, MovesOnlyHalosOnceAStencilIsSpread) {
    const auto bytes_moved = [](int steps) {
        Program program({private_engine(), private_engine(0.5)});
        program.transfer(write, Program::writes(1, 16 * megabyte));
        for (int step = 0; step < steps; ++step) {
            program.launch(0, {6e-3,
                               {Program::reads(1 + step % 2, 16 * megabyte),
                                Program::writes(2 - step % 2, 16 * megabyte)},
                               4096,
                               4096});
        }
        const RunSummary run = program.automatic();
        EXPECT_GT(run.kernels[0].split_launches, steps - 30U);
        return run.members[0].bytes_in + run.members[1].bytes_in;
    };
    EXPECT_NEAR(bytes_moved(300) - bytes_moved(100), 200 * 2 * 4096, 200 * 16);
}

TEST(AutoPolicy, KernelsThatShareDataKeepToOnePartition) {
    Program program({private_engine(), private_engine()});
    const Step::Use data = Program::changes(1, 64 * megabyte);
    program.facts(1).curve = WorkCurve({{0, 0}, {0.5, 0.46}, {1, 1}});
    program.transfer(write, data);
    for (int step = 0; step < 400; ++step) program.launch(step % 2, {8e-3, {data}});
    const RunSummary run = program.automatic();
    EXPECT_LT(program.over_lead(run), 0.62);
    EXPECT_LT(run.members[1].bytes_in, 3 * data.size_bytes);
}

TEST(AutoPolicy, DoesNotSpreadDataThatTheNextKernelMustGather) {
    Program program({private_engine(), private_engine()});
    const Step::Use data = Program::changes(1, 64 * megabyte);
    program.transfer(write, data);
    for (int step = 0; step < 500; ++step) {
        program.launch(0, {5e-3, {data}});
        program.launch(1, {.seconds = 5e-3, .uses = {data}, .whole_reason = "it waits"});
    }
    EXPECT_LT(program.over_lead(program.automatic()), 1.02);
}

TEST(AutoPolicy, RunsSmallLatencyBoundWorkOnTheCpu) {
    Program program({gpu, host_engine});
    const Step::Use state = Program::changes(1, 1024);
    program.facts(0).kind_factors = {0.01, 0, 1};
    for (int step = 0; step < 5000; ++step) {
        program.launch(0, {2e-6, {state}, 1});
        program.transfer(read, Program::reads(1, 1024));
    }
    EXPECT_GT(program.automatic().members[1].groups, 4500);
    EXPECT_GE(program.warm().members[1].groups, 4999);
}

TEST(AutoPolicy, KeepsSmallWorkBesideTheLargeWorkThatNeedsIt) {
    Program program({gpu, host_engine});
    const Step::Use state = Program::changes(1, 1024);
    program.facts(0).kind_factors = {0.01, 0, 1};
    for (int step = 0; step < 5000; ++step) {
        program.launch(0, {2e-6, {state}, 1});
        program.launch(1, {100e-6, {state, Program::changes(2, 64 * megabyte)}});
    }
    EXPECT_LT(program.over_lead(program.automatic()), 1.01);
}

TEST(AutoPolicy, ACheapFirstStepDoesNotStrandTheRest) {
    Program program({gpu, host_engine});
    const Step::Use data = Program::changes(1, 256 * megabyte);
    program.fill_on_host(data);
    program.launch(0, {100e-6, {data}});
    for (int step = 0; step < 500; ++step) program.launch(1, {200e-6, {data}});
    EXPECT_LT(program.over_lead(program.automatic()), 1.01);
    // The first step alone is now known to be quicker where the data starts.
    EXPECT_LT(program.over_lead(program.warm()), 1.05);
}

TEST(AutoPolicy, LeavesDataOnTheHostThatWouldCostMoreToMoveThanToProcess) {
    Program program({gpu, host_engine});
    const Step::Use data = Program::changes(1, 256 * megabyte);
    for (int step = 0; step < 50; ++step) {
        program.fill_on_host(data);
        program.launch(0, {200e-6, {data}});
        program.transfer(map, data);
        program.finish();
    }
    EXPECT_LT(program.over_lead(program.automatic()), 0.3);
}

TEST(AutoPolicy, HidesAnUploadBehindItsKernel) {
    Program program({gpu, private_engine(0.01)});
    const Step::Use data = Program::reads(1, 256 * megabyte);
    for (int step = 0; step < 50; ++step) {
        program.fill_on_host(data);
        program.launch(0, {25e-3, {data}});
        program.finish();
    }
    EXPECT_LT(program.over_lead(program.automatic()), 0.62);
}

TEST(AutoPolicy, GivesIndependentQueuesAMemberEach) {
    Program program({private_engine(), private_engine()});
    for (int step = 0; step < 200; ++step) {
        for (const std::uint64_t queue : {1, 2})
            program.launch(0, {5e-3, {Program::changes(queue, megabyte)}, 1}, queue);
    }
    EXPECT_LT(program.over_lead(program.automatic()), 0.53);
}

TEST(AutoPolicy, StopsSplittingAKernelWhoseWorkHasShrunk) {
    Program program = repeating({private_engine(), private_engine()}, {5e-3, {small}}, 20);
    for (int launch = 0; launch < 1000; ++launch) program.launch(0, {10e-6, {small}});
    EXPECT_LT(program.automatic().kernels[0].split_launches, 35U);
}

TEST(AutoPolicy, StartsWhereTheLastProcessEnded) {
    const Program program = repeating({private_engine(), private_engine()},
                                      {4e-3, {Program::changes(1, 16 * megabyte)}}, 30);
    EXPECT_LT(program.automatic().kernels[0].split_launches, 28U);
    EXPECT_EQ(program.warm().kernels[0].split_launches, 30U);
}

}  // namespace
}  // namespace yoke::scheduler
