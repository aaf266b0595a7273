#include "scheduler/split.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace yoke::scheduler {
namespace {

using testing::HasSubstr;
using Weights = std::vector<MemberWeight>;

constexpr MemberId first{0}, second{1}, third{2};
const Weights even{{first, 1}, {second, 1}};
const std::vector<std::string> one_name{"data"};

GroupBox row_of(uint64_t groups) {
    return {{0, 0, 0}, {groups, 1, 1}};
}

/// A kernel whose group `g` touches the ten bytes from `10 * g`, widened by the margins.
FootprintsOf kernel_with_margins(uint64_t read_margin, uint64_t write_margin) {
    return [=](const GroupBox& box) {
        const auto widened = [&](uint64_t margin) {
            return Region(Range{10 * box.begin[0], 10 * box.end[0] + margin});
        };
        const Region read = widened(read_margin);
        const Region written = widened(write_margin);
        return std::vector<BufferFootprint>{{read, written, widened(0), read, written, {}, 1, 1}};
    };
}

TEST(DivideByWeight, HeavierMemberTakesProportionallyMore) {
    EXPECT_EQ(divide_by_weight(100, Weights{{first, 1}, {second, 3}}),
              (std::vector<Range>{{0, 25}, {25, 100}}));
}

TEST(DivideByWeight, WithFewerGroupsThanMembersTheLightestGetsNone) {
    EXPECT_EQ(divide_by_weight(2, Weights{{first, 5}, {second, 1}, {third, 90}}),
              (std::vector<Range>{{0, 1}, {1, 1}, {1, 2}}));
}

TEST(DivideByWeight, GivesOutEveryGroupOnceAndLeavesNoMemberIdle) {
    EXPECT_TRUE(rc::check([] {
        const auto count = *rc::gen::inRange<uint64_t>(1, 60) << *rc::gen::element(0, 0, 57);
        Weights weights(*rc::gen::inRange(1, 8));
        for (MemberWeight& part : weights)
            part.weight = *rc::gen::element(1e-9, 0.5, 1.0, 7.0, 1e9);

        uint64_t next = 0;
        uint64_t busy = 0;
        for (const Range& part : divide_by_weight(count, weights)) {
            RC_ASSERT(part.begin == next && part.end >= part.begin);
            next = part.end;
            busy += !part.empty();
        }
        RC_ASSERT(next == count);
        RC_ASSERT(busy == std::min<uint64_t>(count, weights.size()));
    }));
}

TEST(PlanSplit, SharesThatKeepApartOwnWhatTheyWrite) {
    const Split split = plan_split(row_of(4), even, kernel_with_margins(0, 0), one_name);
    ASSERT_EQ(split.shares.size(), 2U);
    EXPECT_EQ(split.shares[1].member, second);
    EXPECT_EQ(split.shares[1].groups, (GroupBox{{2, 0, 0}, {4, 1, 1}}));
    EXPECT_EQ(split.shares[1].accesses[0].written, Region({20, 40}));
}

TEST(PlanSplit, ReadingAnotherSharesWriteRunsWhole) {
    const Split split = plan_split(row_of(4), even, kernel_with_margins(1, 0), one_name);
    EXPECT_TRUE(split.shares.empty());
    EXPECT_THAT(split.whole_reason, HasSubstr("read bytes of 'data' that another writes"));
}

TEST(PlanSplit, BytesThatTwoSharesWriteAreBroughtToBothAndMerged) {
    const auto footprints = [](const GroupBox& box) {
        const Region written({10 * box.begin[0], 10 * box.end[0] + 4});
        return std::vector<BufferFootprint>{{{}, written, written, {}, written, {}, 2, 2}};
    };
    const Split split = plan_split(row_of(4), even, footprints, one_name);
    EXPECT_EQ(split.sharing.merges,
              (std::vector<Merge>{{0, Region({20, 24}), MergeRule::any_store, 2, 0b11}}));
    for (const Share& share : split.shares) EXPECT_EQ(share.accesses[0].needed, Region({20, 24}));
}

TEST(PlanSplit, CountersThatAreCombinedAreNotBrought) {
    const auto footprints = [](const GroupBox&) {
        return std::vector<BufferFootprint>{{.atomics = {{MergeRule::add, 4, Region({0, 8})}}}};
    };
    const Split split = plan_split(row_of(4), even, footprints, one_name);
    EXPECT_EQ(split.shares.at(1).accesses[0].needed, Region());
    EXPECT_EQ(split.shares.at(1).accesses[0].written, Region({0, 8}));
}

TEST(PlanSplit, BytesThatMayBeSkippedAreBroughtFirst) {
    const auto footprints = [](const GroupBox&) {
        return std::vector<BufferFootprint>{{Region({90, 95}), Region({0, 50}), Region({10, 40})}};
    };
    const Split split = plan_split(row_of(4), Weights{{first, 1}}, footprints, one_name);
    EXPECT_EQ(split.shares.at(0).accesses[0].needed,
              Region::from_ranges({{0, 10}, {40, 50}, {90, 95}}));
}

/// An 8 by 8 launch that writes a byte a group, with `axis` as the slow one in memory.
FootprintsOf matrix_by(size_t axis) {
    return [axis](const GroupBox& box) {
        Region written;
        for (uint64_t slow = box.begin[axis]; slow < box.end[axis]; ++slow) {
            written.append({slow * 8 + box.begin[1 - axis], slow * 8 + box.end[1 - axis]});
        }
        return std::vector<BufferFootprint>{{{}, written, written}};
    };
}

TEST(PlanSplit, CutsAlongTheAxisThatIsSlowInMemory) {
    const GroupBox square{{0, 0, 0}, {8, 8, 1}};
    EXPECT_EQ(plan_split(square, even, matrix_by(1), one_name).shares.at(0).groups.end,
              (Triple{8, 4, 1}));
    EXPECT_EQ(plan_split(square, even, matrix_by(0), one_name).shares.at(0).groups.end,
              (Triple{4, 8, 1}));
}

TEST(PlanSplit, LooksNoFurtherThanAnAxisThatIsNearlyIdeal) {
    const GroupBox all{{0, 0, 0}, {8, 8, 100}};
    const auto planes_with_a_halo = [&](const GroupBox& box) {
        EXPECT_EQ(box.size()[0] * box.size()[1], 64);
        const Region written(Range{1000 * box.begin[2], 1000 * box.end[2]});
        const Region read(Range{1000 * box.begin[2], 1000 * (box.end[2] + 2)});
        return std::vector<BufferFootprint>{{read}, {{}, written, written, {}, written, {}, 1, 1}};
    };
    const std::vector<std::string> names{"in", "out"};
    EXPECT_EQ(plan_split(all, even, planes_with_a_halo, names).axis, 2);
}

TEST(PlanSplit, TakesASafeAxisOverAnUnsafeOne) {
    // The footprints ignore y, so groups above one another write the same bytes.
    const Split split =
        plan_split({{0, 0, 0}, {4, 64, 1}}, even, kernel_with_margins(0, 0), one_name);
    EXPECT_EQ(split.shares.at(0).groups.end, (Triple{2, 64, 1}));
}

TEST(LaunchShape, APartKeepsItsGlobalIds) {
    const LaunchShape whole{2, {5, 7, 0}, {64, 12, 1}, {16, 4, 1}};
    EXPECT_EQ(whole.part({{1, 2, 0}, {4, 3, 1}}),
              (LaunchShape{2, {21, 15, 0}, {48, 4, 1}, {16, 4, 1}}));
}

TEST(ChooseLocalSize, DividesTheLaunchWithinTheLimitsAndPrefersWholeWarps) {
    const Triple limits{1024, 1024, 64};
    EXPECT_EQ(choose_local_size({1 << 20, 1, 1}, limits, 256), (Triple{256, 1, 1}));
    EXPECT_EQ(choose_local_size({4000, 1, 1}, limits, 256), (Triple{160, 1, 1}));
    EXPECT_EQ(choose_local_size({1009, 1, 1}, limits, 256), (Triple{1, 1, 1}));
    EXPECT_EQ(choose_local_size({10, 100, 1}, limits, 256), (Triple{10, 25, 1}));
    EXPECT_EQ(choose_local_size({1, 1, 1000}, limits, 256), (Triple{1, 1, 50}));
}

}  // namespace
}  // namespace yoke::scheduler
