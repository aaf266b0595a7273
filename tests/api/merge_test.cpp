// Launches whose work-groups share bytes must give an answer that one device could.

#include <bit>
#include <numeric>

#include "tests/api/fresh_process.hpp"
#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::UnorderedElementsAreArray;

constexpr size_t items = 8 * group_size;

template <class... Arguments>
Kernel merge_kernel(const char* name, const Arguments&... arguments) {
    static const auto* const program = new Program(build(
#include "merge_kernels.cl.inc"
        ));
    Kernel kernel = create(clCreateKernel, *program, name);
    set_arguments(kernel, arguments...);
    return kernel;
}

/// Expects `body` to launch one kernel.
KernelStatistics statistics_of(const std::function<void()>& body) {
    return kernel_statistics_of(body).at(0);
}

void expect_always_split(const std::function<void()>& body) {
    const KernelStatistics kernel = statistics_of(body);
    if (must_split()) {
        EXPECT_EQ(kernel.split_launches, kernel.launches) << kernel.whole_reason;
    }
}

/// Every group stores to the same sixteen places.
template <class... More>
void expect_whole_stores(const char* name, const More&... more) {
    const Queue queue = make_queue();
    Words index(items);
    for (size_t i = 0; i < items; ++i) index[i] = i % group_size;
    const Buffer out = buffer_of(std::vector<cl_ulong>(2 * group_size));
    const Buffer indices = buffer_of(index);
    launch(queue, merge_kernel(name, out, indices, more...), items);
    const auto values = contents<cl_ulong>(queue, out);
    for (size_t i = 0; i < group_size; ++i)
        EXPECT_EQ(std::popcount(values[i]), 1) << std::hex << values[i];
}

TEST(Merge, ARaceLeavesOneWholeStore) {
    expect_always_split([] { expect_whole_stores("race"); });
}

TEST(Merge, ARaceAmongStoresOfTwoWidthsLeavesOneWholeStore) {
    const auto kernel =
        statistics_of([] { expect_whole_stores("race_with_bytes", cl_uint{8 * group_size}); });
    if (must_split()) {
        EXPECT_EQ(kernel.replayed_launches, 1U);
    }
}

/// Large enough for members to find their own changes. The shares' places lie apart in one half,
/// and side by side in the other.
TEST(Merge, AScatterOverALargeBufferKeepsEveryStoreAndAllElse) {
    expect_always_split([] {
        constexpr cl_uint size = (6 << 20) / sizeof(cl_uint) + 1;
        const Queue queue = make_queue();
        Words expected = sequence(size, 1000);
        const Buffer out = buffer_of(expected);
        for (cl_uint round = 0; round < 3; ++round) {
            Words index(items);
            for (cl_uint i = 0; i < items; ++i) {
                index[i] =
                    i % 2 ? i * (size / 2 / items) + round : size - 1 - i % 16 * 40000 - i / 16;
                expected[index[i]] = round * items + i;
            }

            const Buffer indices = buffer_of(index);
            launch(queue, merge_kernel("scatter", out, indices, cl_uint(round * items)), items);
            if (round > 0) {
                ASSERT_TRUE(contents(queue, out) == expected) << round;
            }
        }
    });
}

TEST(Merge, AFrontierAndItsSharedFlagFindEveryLevel) {
    expect_always_split([] {
        const Queue queue = make_queue();
        Words next(2 * items);
        for (size_t i = 0; i < next.size(); ++i) next[i] = (i + 1) % items;  // A binary heap.
        std::vector<cl_int> levels(items, -1);
        levels[0] = 0;
        const Buffer level = buffer_of(levels);
        const Buffer neighbours = buffer_of(next);
        cl_int depth = 0;
        for (bool goes_on = true; goes_on && depth < 20; ++depth) {
            const Buffer changed = buffer_of(Bytes{0});
            launch(queue, merge_kernel("visit_neighbours", level, neighbours, depth, changed),
                   items);
            goes_on = contents<cl_uchar>(queue, changed)[0] == 1;
        }
        for (size_t i = 0; i < items; ++i)
            levels[i] = static_cast<cl_int>(std::bit_width(i + 1)) - 1;
        EXPECT_EQ(contents<cl_int>(queue, level), levels);
        EXPECT_EQ(depth, 8);
    });
}

TEST(Merge, AtomicsCountTheFirstValuesOnce) {
    expect_always_split([] {
        const Queue queue = make_queue();
        const Buffer in = buffer_of(sequence(items, -100));
        const Buffer extremes = buffer_of(std::vector<cl_int>{5, -500, 1000});
        const Buffer sum = buffer_of(std::vector<cl_ulong>{9});
        const Kernel tally = merge_kernel("tally", in, extremes, sum);
        launch(queue, tally, items);
        launch(queue, tally, items);
        EXPECT_THAT(contents<cl_int>(queue, extremes), ElementsAre(-100, 27, 744));
        EXPECT_THAT(contents<cl_ulong>(queue, sum), ElementsAre(9 + (127UL * 128 << 28)));
    });
}

/// Launches a search that finds exactly these items, once for each list.
void search_for(const std::vector<Words>& lists) {
    const Queue queue = make_queue();
    for (const Words& wanted : lists) {
        Words first(items, 10);
        for (const cl_uint item : wanted) first[item] = 77;
        const Buffer state = buffer_of(first);
        const Buffer count = buffer_of(Words{0});
        const Buffer hits = buffer_of(Words(items, 999));
        launch(queue, merge_kernel("search", state, cl_uint{77}, count, hits), items);

        Words expected = wanted;
        expected.resize(items, 999);
        EXPECT_THAT(contents(queue, count), ElementsAre(wanted.size()));
        EXPECT_THAT(contents(queue, hits), UnorderedElementsAreArray(expected));
        for (cl_uint& value : first) ++value;
        EXPECT_EQ(contents(queue, state), first);
    }
}

TEST(Merge, ASearchWithHitsInOneShareStaysSplit) {
    expect_always_split([] { search_for({{}, {3}, {items - 1, items - 2}, {}}); });
}

TEST(Merge, ASearchWithHitsInTwoSharesIsReplayedAndThenTriedAgain) {
    const auto kernel = statistics_of([] { search_for({{0, items - 1}, {5}}); });
    if (!must_split()) return;
    EXPECT_EQ(kernel.replayed_launches, 1U);
    EXPECT_EQ(kernel.split_launches, 1U);
}

TEST(Merge, SpeculationStopsWhenItKeepsFailing) {
    const auto kernel = statistics_of([] { search_for(std::vector(12, Words{0, items - 1})); });
    if (!must_split()) return;
    EXPECT_EQ(kernel.replayed_launches, 2U);
    EXPECT_THAT(kernel.whole_reason, testing::HasSubstr("speculation"));
}

TEST(Merge, NoUpdateUnderALockIsLost) {
    const Queue queue = make_queue();
    const Buffer lock = buffer_of(Words{0});
    const Buffer total = buffer_of(Words{0});
    const Buffer index = buffer_of(Words{0});
    const Buffer got_lock = buffer_of(Words(items / group_size));
    launch(queue, merge_kernel("add_under_lock", lock, total, index, got_lock), items);
    const Words got = contents(queue, got_lock);
    EXPECT_THAT(contents(queue, total), Each(std::accumulate(got.begin(), got.end(), 0U)));
}

}  // namespace
}  // namespace yoke::api_test
