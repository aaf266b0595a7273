#include <gtest/gtest.h>

#include "scheduler/classic_policies.hpp"
#include "tests/scheduler/invented_run.hpp"

namespace yoke::scheduler {
namespace {

using Program = InventedRun;
using enum SimulatedPolicy::Kind;

Program one_launch_on_a_pair() {
    Program program({private_engine(), private_engine(1 / 3.0)});
    program.launch(0, {1, {Program::writes(1, 4096)}});
    return program;
}

TEST(Simulator, TimesAreThoseWorkedOutByHand) {
    const Program program = one_launch_on_a_pair();
    EXPECT_NEAR(program.under(single).seconds, 1, 1e-3);
    EXPECT_NEAR(program.under(by_weight).seconds, 1.5, 1e-3);
    DynamicPolicy sixteenths(16);
    EXPECT_NEAR(simulate(program.recording, program.machine, {dealing, &sixteenths}).seconds, 0.75,
                2e-3);
}

TEST(Simulator, ALearningPolicyIsToldTheTimes) {
    Program program = one_launch_on_a_pair();
    program.launch(0, {1, {Program::writes(1, 4096)}});
    AdaptivePolicy adaptive(0);
    EXPECT_NEAR(simulate(program.recording, program.machine, {dealing, &adaptive}).seconds,
                1.5 + 0.75, 2e-3);
}

TEST(Simulator, AShareWaitsForItsBytesToCrossBothLinks) {
    Program program({gpu, gpu});
    const Step::Use input = Program::reads(1, 2'000'000'000);
    program.transfer(Step::Kind::write, input);
    program.launch(0, {1, {input}});
    const RunSummary run = program.under(by_weight);
    EXPECT_EQ(run.members[0].bytes_out, 1e9);
    EXPECT_EQ(run.members[1].bytes_in, 1e9);
    EXPECT_NEAR(run.seconds, 0.2 + 0.1 + 1e9 / first_touch_bytes_per_second + 0.1 + 0.5, 1e-3);
}

TEST(Simulator, TheProgramsOwnTimeOverlapsItsCommandsUntilItWaits) {
    Program program = one_launch_on_a_pair();
    program.finish();
    program.recording.steps.back().own_seconds = 0.4;
    program.launch(0, {1, {Program::writes(1, 4096)}});
    program.recording.steps.back().own_seconds = 3;
    const RunSummary run = program.under(single);
    EXPECT_NEAR(run.seconds, 5, 1e-3);
    EXPECT_NEAR(run.busy_seconds, 2, 1e-3);
}

TEST(Simulator, RefusesAPlanThatSkipsGroups) {
    struct Careless final : BalancePolicy {
        Chunks plan(const LaunchFacts& launch) override { return {{{1, launch.slabs}}}; }
    } careless;
    const Program program = one_launch_on_a_pair();
    EXPECT_THROW(simulate(program.recording, program.machine, {dealing, &careless}),
                 std::runtime_error);
}

TEST(Outline, DrawsHalosAndSharedBytesForAnyStretch) {
    const Outline::Bytes all{{0, 1000}, 1000};
    const Outline outline{{},
                          0,
                          {0, 0.5, {{{0, 510}, 510}, all}, {{{0, 996}, 500}, {}}},
                          {0.5, 1, {{{500, 1000}, 500}, all}, {{{4, 1000}, 500}, {}}}};
    const Share share = outline.share_of({}, {{0, 0, 0}, {10, 1, 1}}, {2, 5});
    EXPECT_EQ(share.accesses[0].needed, Region(Range{200, 510}));
    EXPECT_EQ(share.accesses[0].written, Region(Range{200, 500}));
    EXPECT_EQ(share.accesses[1].needed, Region(Range{0, 1000}));
    EXPECT_TRUE(share.accesses[1].written.empty());
}

}  // namespace
}  // namespace yoke::scheduler
