#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "scheduler/classic_policies.hpp"

namespace yoke::scheduler {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr MemberId first{0}, second{1};

LaunchFacts launch_of(uint64_t slabs, uint64_t items_per_slab = 64) {
    return {"k", slabs * items_per_slab, slabs, 2, {{"a"}, {"b"}, {.name = "c", .can_run = false}}};
}

std::vector<uint64_t> sizes_of(const Chunks& chunks) {
    std::vector<uint64_t> sizes;
    for (const Chunk& chunk : chunks) sizes.push_back(chunk.slabs.size());
    return sizes;
}

TEST(FaultInPlan, NamesTheSlabsThatAreSkippedOrRepeated) {
    const LaunchFacts launch = launch_of(10);
    EXPECT_EQ(fault_in({{{6, 10}}, {{3, 3}, MemberId{9}}, {{0, 6}, second}}, launch), "");
    EXPECT_EQ(fault_in({{{0, 4}}, {{6, 10}}}, launch), "skips slabs 4 to 5 (4 work-groups)");
    EXPECT_EQ(fault_in({{{0, 9}}}, launch), "skips slabs 9 to 9 (2 work-groups)");
    EXPECT_EQ(fault_in({}, launch), "skips slabs 0 to 9 (20 work-groups)");
    EXPECT_EQ(fault_in({{{0, 10}}, {{2, 5}}}, launch), "repeats slabs 2 to 4 (6 work-groups)");
    EXPECT_THAT(fault_in({{{0, 11}}}, launch), HasSubstr("the launch has 10 slabs"));
    EXPECT_THAT(fault_in({{{0, 10}, MemberId{2}}}, launch), HasSubstr("cannot run it"));
    EXPECT_THAT(fault_in({{{0, 10}, MemberId{3}}}, launch), HasSubstr("past the last"));
}

TEST(Gathered, KeepsEachMembersSlabsAndSharesOutTheRestByWeight) {
    const Chunks plan{{{0, 30}, second}, {{30, 50}}, {{50, 100}, second}};
    EXPECT_EQ(gathered(plan, launch_of(100)), (Chunks{{{0, 10}, first}, {{10, 100}, second}}));
}

TEST(DynamicPolicy, MakesEqualChunksButNoneEmpty) {
    EXPECT_THAT(sizes_of(DynamicPolicy(4).plan(launch_of(102))), ElementsAre(26, 25, 26, 25));
    EXPECT_THAT(sizes_of(DynamicPolicy(0).plan(launch_of(3))), ElementsAre(1, 1, 1));
    EXPECT_EQ(DynamicPolicy(0).plan(launch_of(100)).size(), 16U);
}

TEST(GuidedPolicy, ShrinksItsChunksDownToTheLeast) {
    EXPECT_THAT(sizes_of(GuidedPolicy(1, 10).plan(launch_of(100))), ElementsAre(50, 25, 13, 10, 2));
}

TEST(ClassicPolicies, AlwaysGiveValidPlans) {
    EXPECT_TRUE(rc::check([] {
        const LaunchFacts launch =
            launch_of(*rc::gen::inRange<uint64_t>(2, 300) << *rc::gen::element(0, 0, 40));
        RC_ASSERT(
            fault_in(DynamicPolicy(*rc::gen::element<uint64_t>(0, 1, 7, max_chunks)).plan(launch),
                     launch) == "");
        RC_ASSERT(fault_in(GuidedPolicy(*rc::gen::element(1.0, 2.5, 100.0), 1).plan(launch),
                           launch) == "");
    }));
}

TEST(ProfilePolicy, TakesTheNearestSizeAndFallsBackOnWeights) {
    ProfilePolicy policy({{"k", {{5, {64, 192, 0}}, {20, {192, 64, 0}}}}});
    EXPECT_EQ(policy.plan(launch_of(8)), (Chunks{{{0, 2}, first, 2}, {{2, 8}, second, 2}}));
    EXPECT_THAT(sizes_of(policy.plan(launch_of(8, 1 << 14))), ElementsAre(6, 2));
    LaunchFacts other = launch_of(8);
    other.kernel = "other";
    EXPECT_THAT(sizes_of(policy.plan(other)), ElementsAre(4, 4));
}

TEST(AdaptivePolicy, BalancesUnevenWorkOnUnevenMembers) {
    // Slab s costs s, and the second member is three times as fast. They meet at 500.
    const LaunchFacts launch = launch_of(1000);
    AdaptivePolicy policy(0.5);
    Chunks chunks;
    for (int round = 0; round < 40; ++round) {
        chunks = policy.plan(launch);
        for (auto& [slabs, member, seconds] : chunks) {
            seconds = double(slabs.size() * (slabs.begin + slabs.end)) / (member == second ? 3 : 1);
        }
        policy.observe(launch, chunks);
        if (round == 0) policy.observe(launch, {{{0, 500}, first, 1e7}});
    }
    EXPECT_NEAR(chunks[0].slabs.end, 500, 2);
}

TEST(PlanQueue, RefusesChunksThatTouchEachOthersWrites) {
    // Only groups 2 and 3 meet, so an even cut would not show it.
    const auto footprints = [](const GroupBox& box) {
        const Region written({box.begin[0], box.end[0]});
        const bool has_third = box.begin[0] <= 2 && box.end[0] > 2;
        return std::vector<BufferFootprint>{
            {has_third ? Region({3, 4}) : Region(), written, written}};
    };
    const GroupBox all{{0, 0, 0}, {8, 1, 1}};
    EXPECT_EQ(plan_queue(all, 0, Chunks{{{4, 8}}, {{0, 2}}, {{2, 4}}}, footprints).shares.size(),
              3U);
    EXPECT_TRUE(plan_queue(all, 0, Chunks{{{0, 3}}, {{3, 8}}}, footprints).shares.empty());
    EXPECT_TRUE(plan_queue(all, 0, Chunks{{{3, 8}}, {{0, 3}}}, footprints).shares.empty());
}

}  // namespace
}  // namespace yoke::scheduler
