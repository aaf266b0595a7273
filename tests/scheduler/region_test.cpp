#include "scheduler/region.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "scheduler/block.hpp"
#include "scheduler/region_map.hpp"

namespace yoke::scheduler {
namespace {

using Bytes = std::set<uint64_t>;
using Pairs = std::vector<std::pair<uint64_t, uint64_t>>;

constexpr uint64_t size = 96;

uint64_t pick(uint64_t least, uint64_t most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

Range any_range() {
    const uint64_t begin = pick(0, size - 1);
    return {begin, std::min(size, begin + pick(0, 20))};
}

std::vector<Range> any_ranges() {
    std::vector<Range> ranges(pick(0, 8));
    std::ranges::generate(ranges, any_range);
    return ranges;
}

Bytes bytes_of(const std::vector<Range>& ranges) {
    Bytes bytes;
    for (const Range& range : ranges) {
        for (uint64_t byte = range.begin; byte < range.end; ++byte) bytes.insert(byte);
    }
    return bytes;
}

/// Also requires the one canonical form, without which equal regions would compare unequal.
Bytes bytes_of(const Region& region) {
    for (size_t i = 0; i < region.ranges().size(); ++i) {
        RC_ASSERT(!region.ranges()[i].empty());
        if (i > 0) RC_ASSERT(region.ranges()[i - 1].end < region.ranges()[i].begin);
    }
    return bytes_of(region.ranges());
}

Layout any_layout(const Extent& extent) {
    const uint64_t row_pitch = extent.width_bytes + pick(0, 1) * pick(0, 5);
    return {pick(0, 30), row_pitch, row_pitch * (extent.rows + pick(0, 1) * pick(0, 2))};
}

Block any_block() {
    const Extent extent{pick(1, 9), pick(1, 4), pick(1, 3)};
    return {extent, any_layout(extent), any_layout(extent)};
}

/// Each byte's place in the buffer and at the other end, in the order copied.
Pairs moves_of(const std::vector<Block>& blocks) {
    Pairs moves;
    for (const auto& [extent, buffer, other] : blocks) {
        for (uint64_t z = 0; z < extent.slices; ++z) {
            for (uint64_t y = 0; y < extent.rows; ++y) {
                for (uint64_t x = 0; x < extent.width_bytes; ++x) {
                    moves.emplace_back(
                        buffer.offset + z * buffer.slice_pitch + y * buffer.row_pitch + x,
                        other.offset + z * other.slice_pitch + y * other.row_pitch + x);
                }
            }
        }
    }
    return moves;
}

TEST(Region, AgreesWithSetsOfBytes) {
    EXPECT_TRUE(rc::check([] {
        const std::vector<Range> left = any_ranges();
        const std::vector<Range> right = any_ranges();
        const Region a = Region::from_ranges(left);
        const Region b = Region::from_ranges(right);

        Bytes either = bytes_of(left);
        Bytes only_left = either;
        for (const uint64_t byte : bytes_of(right)) {
            either.insert(byte);
            only_left.erase(byte);
        }
        RC_ASSERT(bytes_of(a) == bytes_of(left));
        RC_ASSERT(a.size_bytes() == bytes_of(left).size());
        RC_ASSERT(bytes_of(unite(a, b)) == either);
        RC_ASSERT(bytes_of(subtract(a, b)) == only_left);
        RC_ASSERT(overlaps(a, b) == (only_left != bytes_of(left)));
    }));
}

TEST(RegionMap, AgreesWithAnArrayAndKeepsNoNeedlessRuns) {
    EXPECT_TRUE(rc::check([] {
        RegionMap<uint64_t> map(size, 0);
        std::vector<uint64_t> model(size);
        for (int step = 0; step < 30; ++step) {
            const Range range = any_range();
            const uint64_t keep = pick(0, 3);
            const uint64_t set = pick(0, 3);
            const auto change = [&](uint64_t value) { return (value & keep) | set; };
            map.update(range, change);
            for (uint64_t i = range.begin; i < range.end; ++i) model[i] = change(model[i]);

            const Range asked = any_range();
            std::vector<uint64_t> seen;
            map.for_each(asked, [&](Range run, uint64_t value) {
                seen.resize(run.end - asked.begin, value);
            });
            RC_ASSERT(seen == std::vector(model.begin() + asked.begin, model.begin() + asked.end));
            if (!asked.empty()) {
                RC_ASSERT(map.uniform(asked).has_value() ==
                          (Bytes(seen.begin(), seen.end()).size() == 1));
            }
            size_t runs = 1;
            for (size_t i = 1; i < size; ++i) runs += model[i] != model[i - 1];
            RC_ASSERT(map.run_count() == runs);
        }
    }));
}

TEST(Block, MovesTheSameBytesHoweverItIsReshaped) {
    EXPECT_TRUE(rc::check([] {
        const Block block = any_block();
        const Pairs moves = moves_of({block});
        RC_ASSERT(moves_of({simplified(block)}) == moves);

        const uint64_t limit = pick(1, 60);
        const std::vector<Block> parts = cut_block(block, limit);
        RC_ASSERT(moves_of(parts) == moves);
        for (const Block& part : parts) RC_ASSERT(part.extent.size_bytes() <= limit);

        std::vector<Block> rebuilt;
        for_each_row(block, [&](Range row, uint64_t other) { append_row(rebuilt, row, other); });
        RC_ASSERT(moves_of(rebuilt) == moves);

        Bytes in_buffer;
        for (const auto& move : moves) in_buffer.insert(move.first);
        RC_ASSERT(bytes_of(region_of(block.extent, block.buffer)) == in_buffer);
        RC_ASSERT(hull(block.extent, block.buffer).end == *in_buffer.rbegin() + 1);
    }));
}

TEST(Block, AColumnIsOneRectangle) {
    const Region column = Region::from_ranges({{8, 12}, {108, 112}, {208, 212}});
    EXPECT_EQ(blocks_of(column), (std::vector<Block>{{{4, 3, 1}, {8, 100, 0}, {8, 100, 0}}}));
}

TEST(Block, WholeRowsAreOneLinearCopy) {
    EXPECT_EQ(simplified({{10, 4, 2}, {5, 10, 40}, {0, 10, 40}}).extent, (Extent{80, 1, 1}));
}

}  // namespace
}  // namespace yoke::scheduler
