#include "scheduler/stream_plan.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace yoke::scheduler {
namespace {

using testing::ElementsAre;
using Accesses = std::vector<BufferAccess>;
using Kernel = std::function<Accesses(const GroupBox&)>;

constexpr uint64_t group_side = 4;  ///< In cells of four bytes.

/// The cells `columns` of each of `rows`, in a matrix whose rows have `pitch` cells.
Region cells(Range rows, Range columns, uint64_t pitch) {
    Region region;
    for (uint64_t row = rows.begin; row < rows.end; ++row) {
        region.append({4 * (row * pitch + columns.begin), 4 * (row * pitch + columns.end)});
    }
    return region;
}

Range items(const GroupBox& box, size_t axis, uint64_t halo = 0, uint64_t limit = UINT64_MAX) {
    const uint64_t begin = box.begin[axis] * group_side;
    return {begin - std::min(begin, halo), std::min(box.end[axis] * group_side + halo, limit)};
}

Kernel stencil(uint64_t width, uint64_t height) {
    return [=](const GroupBox& box) {
        return Accesses{{unite(cells(items(box, 1, 1, height), items(box, 0), width),
                               cells(items(box, 1), items(box, 0, 1, width), width)),
                         {}},
                        {{}, cells(items(box, 1), items(box, 0), width)}};
    };
}

Kernel product(uint64_t side) {
    return [=](const GroupBox& box) {
        return Accesses{{cells(items(box, 1), {0, side}, side), {}},
                        {cells({0, side}, items(box, 0), side), {}},
                        {{}, cells(items(box, 1), items(box, 0), side)}};
    };
}

/// Plans a kernel with one operand for each buffer, and replays the plan on imagined slots.
class Planned {
public:
    Planned(Kernel kernel, Triple groups, uint64_t total_bytes, uint64_t pitched_alignment = 4)
        : kernel_(std::move(kernel)),
          share_{{}, {{}, groups}, kernel_({{}, groups})},
          budget_{total_bytes, total_bytes, 64, 128},
          pitched_alignment_(pitched_alignment) {
        for (const auto& [needed, written] : share_.accesses) {
            const Range all = hull(needed.hull(), written.hull());
            operands_.push_back({operands_.size(), all, all});
        }
        const auto counted = [this](const GroupBox& box) {
            ++evaluations;
            return kernel_(box);
        };
        plan = plan_stream(
            {share_, operands_, budget_, counted, [=](size_t) { return pitched_alignment; }});
        if (!plan.slices.empty()) replay();
    }

    uint64_t uploaded_bytes(size_t operand) const {
        uint64_t total = 0;
        for (const SlotLoad& load : plan.passages[operand].loads) total += size_bytes(load.uploads);
        return total;
    }

    std::vector<size_t> slot_counts() const {
        std::vector<size_t> counts;
        counts.reserve(plan.passages.size());
        for (const Passage& passage : plan.passages) counts.push_back(passage.slot_count);
        return counts;
    }

    bool has_pitch() const { return std::ranges::any_of(plan.passages, &Passage::is_pitched); }

    StreamPlan plan;
    size_t evaluations = 0;

private:
    void replay() const {
        std::vector<int> runs(share_.groups.group_count());
        for (const GroupBox& slice : plan.slices) {
            for (uint64_t y = slice.begin[1]; y < slice.end[1]; ++y) {
                for (uint64_t x = slice.begin[0]; x < slice.end[0]; ++x)
                    ++runs[y * share_.groups.end[0] + x];
            }
        }
        EXPECT_THAT(runs, testing::Each(1));

        uint64_t total = 0;
        for (size_t i = 0; i < operands_.size(); ++i) {
            const Passage& passage = plan.passages[i];
            total += passage.slot_count * budget_.cost_of(passage.slot_bytes) +
                     budget_.cost_of(plan.resident[i].size());
            if (passage.slot_count == 0) {
                EXPECT_TRUE(covers(plan.resident[i], operands_[i].resident));
            } else {
                replay_loads(i);
            }
        }
        EXPECT_LE(total, budget_.total_bytes);
    }

    void replay_loads(size_t operand) const {
        const Passage& passage = plan.passages[operand];
        size_t slice = 0;
        for (const SlotLoad& load : passage.loads) {
            ASSERT_EQ(load.first_slice, slice);
            ASSERT_LE(load.window.size_bytes(), passage.slot_bytes);
            for (; slice < load.end_slice; ++slice) {
                const BufferAccess access = kernel_(plan.slices[slice])[operand];
                ASSERT_EQ(carried(load.uploads, load.window, passage), access.needed);
                ASSERT_EQ(carried(load.downloads, load.window, passage), access.written);
            }
        }
        EXPECT_EQ(slice, plan.slices.size());
    }

    /// Checks that each row lies where a kernel will look for it.
    Region carried(std::span<const Block> blocks, const SlotWindow& window,
                   const Passage& passage) const {
        Region region;
        for (const Block& block : blocks) {
            for_each_row(block, [&](Range in_slot, uint64_t offset) {
                const uint64_t row = (offset - window.origin) / window.pitch_bytes;
                const uint64_t column = (offset - window.origin) % window.pitch_bytes;
                EXPECT_LT(row, window.rows);
                EXPECT_LE(column + in_slot.size(), window.width_bytes);
                EXPECT_EQ(in_slot.begin, row * window.width_bytes + column);
                EXPECT_EQ(
                    (offset - in_slot.begin) % (passage.is_pitched ? pitched_alignment_ : 128), 0U);
                region.append({offset, offset + in_slot.size()});
            });
        }
        return region;
    }

    Kernel kernel_;
    Share share_;
    MemoryBudget budget_;
    uint64_t pitched_alignment_;
    std::vector<Operand> operands_;
};

TEST(PlanStream, AStencilPassesInBandsOfRowsThroughTwoSlotsEach) {
    const Planned planned(stencil(256, 1024), {64, 256, 1}, 256 << 10);
    ASSERT_FALSE(planned.plan.slices.empty());
    EXPECT_THAT(planned.slot_counts(), ElementsAre(2, 2));
    EXPECT_FALSE(planned.has_pitch());
    EXPECT_EQ(planned.plan.slices[0].size()[0], 64U);
    EXPECT_LT(planned.uploaded_bytes(0), (1U << 20) * 1.05);
    EXPECT_EQ(planned.uploaded_bytes(1), 0U);
}

TEST(PlanStream, RowsTooLongForLinearWindowsArePitched) {
    const Planned planned(stencil(8192, 32), {2048, 8, 1}, 64 << 10);
    ASSERT_FALSE(planned.plan.slices.empty());
    EXPECT_TRUE(planned.has_pitch());
}

TEST(PlanStream, PlanesAtUnevenDistancesArePitched) {
    constexpr uint64_t plane = 100'001;
    for (const Triple planes : {Triple{0, 1, 3}, Triple{0, 2, 5}, Triple{1, 8, 9}}) {
        const Kernel kernel = [=](const GroupBox& box) {
            const auto part = [&](size_t i, uint64_t halo) {
                return cells({planes[i], planes[i] + 1}, items(box, 0, halo, plane), plane);
            };
            return Accesses{{unite(part(0, 0), part(1, 1)), part(2, 0)}};
        };
        EXPECT_THAT(Planned(kernel, {plane / group_side, 1, 1}, 256 << 10).slot_counts(),
                    ElementsAre(3));
    }
}

TEST(PlanStream, AProductKeepsOnePanelWhileTheOtherChanges) {
    const Planned planned(product(512), {128, 128, 1}, 256 << 10);
    ASSERT_FALSE(planned.plan.slices.empty());
    EXPECT_FALSE(planned.plan.passages[0].is_pitched);
    EXPECT_TRUE(planned.plan.passages[1].is_pitched);
    EXPECT_EQ(planned.uploaded_bytes(1), 1U << 20);
    // A kept panel of 64 columns would take half of the memory, and need 8 passes.
    EXPECT_THAT(planned.slot_counts(), ElementsAre(2, 1, 2));
    EXPECT_LE(planned.uploaded_bytes(0), 10U << 20);
}

TEST(PlanStream, AFactorThatFitsStaysAndNothingIsPitched) {
    const Planned planned(product(256), {64, 64, 1}, 400 << 10);
    EXPECT_THAT(planned.slot_counts(), ElementsAre(2, 0, 2));
    EXPECT_FALSE(planned.has_pitch());
}

TEST(PlanStream, AProductThatMayNotBePitchedHasNoPlan) {
    EXPECT_TRUE(Planned(product(512), {128, 128, 1}, 256 << 10, 0).plan.slices.empty());
}

/// Each group reads 1,000 bytes of its own, and updates what `updated(box)` gives.
Kernel updating(const std::function<Range(const GroupBox&)>& updated) {
    return [=](const GroupBox& box) {
        const Region region(updated(box));
        return Accesses{{Region({1000 * box.begin[0], 1000 * box.end[0]}), {}}, {region, region}};
    };
}

TEST(PlanStream, BinsThatEverySliceUpdatesStay) {
    const Planned planned(updating([](const GroupBox&) {
                              return Range{0, 30'000};
                          }),
                          {1000, 1, 1}, 64 << 10);
    EXPECT_THAT(planned.slot_counts(), ElementsAre(2, 0));
}

TEST(PlanStream, WritesThatOverlapNeverPassThroughSlots) {
    // Only groups well past the middle meet, which no sample shows.
    const auto nearly_apart = [](const GroupBox& box) {
        return Range{1000 * box.begin[0], 1000 * box.end[0] + (box.end[0] > 600 ? 1 : 0)};
    };
    EXPECT_TRUE(Planned(updating(nearly_apart), {1000, 1, 1}, 64 << 10).plan.slices.empty());
    EXPECT_THAT(Planned(updating(nearly_apart), {1000, 1, 1}, 1100 << 10).slot_counts(),
                ElementsAre(2, 0));
}

TEST(PlanStream, SlotsHoldTheLargestOfUnevenSlices) {
    const auto cubic = [](const GroupBox& box) {
        const auto start = [](uint64_t group) { return group * group * group / 100 + group; };
        return Range{start(box.begin[0]), start(box.end[0])};
    };
    EXPECT_THAT(Planned(updating(cubic), {1000, 1, 1}, 512 << 10).slot_counts(), ElementsAre(2, 3));
}

TEST(PlanStream, ThousandsOfSlicesAreEachEvaluatedAboutOnce) {
    const auto own = [](const GroupBox& box) {
        return Range{1000 * box.begin[0], 1000 * box.end[0]};
    };
    const Planned planned(updating(own), {50'000, 1, 1}, 64 << 10);
    EXPECT_GT(planned.plan.slices.size(), 3000U);
    EXPECT_LT(planned.evaluations, planned.plan.slices.size() + 100);
}

TEST(PlanStream, RandomShapesAndCapsGiveSoundPlans) {
    std::mt19937 random(1);
    size_t pitched = 0;
    for (int round = 0; round < 60; ++round) {
        SCOPED_TRACE(round);
        const uint64_t x = 20 + random() % 300;
        const uint64_t y = 2 + random() % 20;
        const uint64_t alignment = 4U << random() % 6;
        const Planned planned = round % 2 == 0 ? Planned(stencil(4 * x, 4 * y), {x, y, 1},
                                                         6000 + random() % 30'000, alignment)
                                               : Planned(product(4 * y + 40), {y + 10, y + 10, 1},
                                                         40'000 + random() % 30'000, alignment);
        EXPECT_FALSE(planned.plan.slices.empty());
        pitched += planned.has_pitch();
    }
    EXPECT_GT(pitched, 10U);
}

constexpr MemoryBudget budget{10'000, 10'000, 0, 8};

std::vector<Range> chosen(const std::vector<WindowRequest>& requests, uint64_t free_bytes) {
    return choose_windows(requests, budget, free_bytes).value_or(std::vector<Range>{});
}

TEST(ChooseWindows, BuffersAreWholeOnlyIfThatEvictsNothing) {
    EXPECT_THAT(chosen({{8000, {4000, 7200}}}, 8000), ElementsAre(Range{0, 8000}));
    EXPECT_THAT(chosen({{8000, {4000, 7200}}}, 7999), ElementsAre(Range{3896, 7300}));
}

TEST(ChooseWindows, AWindowThatServesIsKeptUnlessItIsInTheWay) {
    EXPECT_THAT(chosen({{9000, {0, 4000}, {0, 5000}}, {9000, {0, 4000}}}, 0),
                ElementsAre(Range{0, 5000}, Range{0, 4125}));
    EXPECT_THAT(chosen({{9000, {0, 4000}, {0, 9000}}, {9000, {0, 4000}}}, 0),
                ElementsAre(Range{0, 4125}, Range{0, 4125}));
}

TEST(ChooseWindows, WithNoRoomForMarginsAShiftingNeedSettles) {
    const Range both = chosen({{20'000, {80, 9980}, {0, 9900}}}, 0).at(0);
    EXPECT_EQ(both, (Range{0, 9980}));
    EXPECT_THAT(chosen({{20'000, {0, 9900}, both}}, 0), ElementsAre(both));
}

TEST(ChooseWindows, NeedsAboveTheBudgetGetNothing) {
    EXPECT_THAT(chosen({{9000, {0, 5000}}, {9000, {0, 5001}}}, 10'000), ElementsAre());
}

}  // namespace
}  // namespace yoke::scheduler
