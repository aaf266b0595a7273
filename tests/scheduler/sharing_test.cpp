#include "scheduler/sharing.hpp"

#include <gmock/gmock.h>

#include "scheduler/speculation.hpp"

namespace yoke::scheduler {
namespace {

using Merges = std::vector<Merge>;

/// Takes each share's footprint in one buffer.
Sharing judge(const std::vector<BufferFootprint>& footprints) {
    std::vector<std::vector<BufferFootprint>> shares;
    shares.reserve(footprints.size());
    for (const BufferFootprint& footprint : footprints) shares.push_back({footprint});
    return judge_sharing(shares, std::vector<std::string>{"data"});
}

BufferFootprint scattering(Range range, uint64_t unit = 4, uint64_t cell = 4) {
    return {.may_write = Region(range),
            .store_unit_bytes = unit,
            .store_cell_bytes = cell,
            .size_bytes = 102};
}

BufferFootprint with_atomics(BufferFootprint footprint, MergeRule rule, Range range) {
    footprint.atomics.push_back({rule, 4, Region(range)});
    return footprint;
}

TEST(Sharing, OnlyTheSharesThatMayWriteAByteMergeIt) {
    EXPECT_EQ(judge({scattering({0, 40}), scattering({32, 72}), scattering({64, 100})}).merges,
              (Merges{{0, Region({32, 40}), MergeRule::any_store, 4, 0b011},
                      {0, Region({64, 72}), MergeRule::any_store, 4, 0b110}}));
}

TEST(Sharing, MergesCoverWholeCellsUpToTheBuffersEnd) {
    EXPECT_EQ(judge({scattering({5, 101}), scattering({6, 102})}).merges.at(0).region,
              Region({4, 102}));
}

TEST(Sharing, StoresOfSeveralWidthsAreSpeculative) {
    const Sharing sharing = judge({scattering({0, 64}, 1, 1), scattering({0, 64}, 8, 8)});
    EXPECT_EQ(sharing.merges, (Merges{{0, Region({0, 64}), MergeRule::lone_store, 8, 0b11}}));
    EXPECT_TRUE(sharing.is_speculative());
}

TEST(Sharing, ADataDependentReadOfAnothersWriteNeedsNoMerge) {
    const Sharing sharing = judge({scattering({0, 40}), {.may_read = Region({0, 100})}});
    EXPECT_EQ(sharing.obstacle, "");
    EXPECT_TRUE(sharing.merges.empty());
    EXPECT_TRUE(sharing.interact);
}

TEST(Sharing, AnEarlyExitOnAnothersAtomicIsSpeculative) {
    const BufferFootprint polls = with_atomics(
        {.may_read = Region({0, 4}), .known_read = Region({0, 4})}, MergeRule::add, {0, 4});
    EXPECT_EQ(judge({polls, polls}).merges,
              (Merges{{0, Region({0, 4}), MergeRule::lone_copy, 1, 0b11}}));
}

TEST(Sharing, AtomicsOfEachKindAreCombinedInTheirOwnBytes) {
    const BufferFootprint extremes = with_atomics(with_atomics({}, MergeRule::signed_min, {0, 4}),
                                                  MergeRule::signed_max, {4, 8});
    EXPECT_EQ(judge({extremes, extremes}).merges,
              (Merges{{0, Region({0, 4}), MergeRule::signed_min, 4, 0b11},
                      {0, Region({4, 8}), MergeRule::signed_max, 4, 0b11}}));
}

TEST(Sharing, AtomicsThatMeetOtherAccessesAreSpeculative) {
    const BufferFootprint adds = with_atomics({}, MergeRule::add, {0, 8});
    const Merges watched{{0, Region({0, 8}), MergeRule::lone_copy, 1, 0b11}};
    EXPECT_EQ(judge({adds, with_atomics({}, MergeRule::bit_or, {0, 8})}).merges, watched);
    EXPECT_EQ(
        judge({adds, with_atomics({.may_read = Region({4, 8})}, MergeRule::add, {0, 8})}).merges,
        watched);
}

TEST(Sharing, OrderedAtomicsThatKeepApartNeedNothing) {
    const Sharing sharing = judge({with_atomics({}, MergeRule::lone_copy, {0, 4}),
                                   with_atomics({}, MergeRule::lone_copy, {4, 8})});
    EXPECT_FALSE(sharing.interact);
}

TEST(Sharing, UnderALockEveryByteThatAnotherShareCouldSeeIsWatched) {
    const BufferFootprint writer = with_atomics(scattering({40, 80}), MergeRule::lone_copy, {0, 4});
    const BufferFootprint reader =
        with_atomics({.may_read = Region({48, 56})}, MergeRule::lone_copy, {0, 4});
    EXPECT_EQ(judge({writer, reader}).merges,
              (Merges{{0, Region({0, 4}), MergeRule::lone_copy, 4, 0b11},
                      {0, Region({48, 56}), MergeRule::lone_copy, 4, 0b01}}));
}

int tries_in(int launches, Speculation& speculation, auto&& holds) {
    int tries = 0;
    for (int launch = 0; launch < launches; ++launch) {
        if (!speculation.is_allowed()) continue;
        ++tries;
        speculation.observe(holds(launch));
    }
    return tries;
}

TEST(Speculation, GoesOnThroughRareConflicts) {
    Speculation speculation;
    EXPECT_EQ(tries_in(1000, speculation, [](int launch) { return launch % 10 != 0; }), 1000);
}

TEST(Speculation, AllButStopsWhenConflictsKeepComingAndResumesAfterThem) {
    Speculation speculation;
    EXPECT_EQ(tries_in(1000, speculation, [](int) { return false; }), 5);
    EXPECT_GT(tries_in(1000, speculation, [](int) { return true; }), 600);
}

}  // namespace
}  // namespace yoke::scheduler
