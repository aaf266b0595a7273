#include "runtime/members/image_shape.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace yoke::runtime {
namespace {

using namespace scheduler;

constexpr std::uint64_t pixel_bytes = 4;

ImageShape volume_of(const Triple& size, std::uint64_t gap_pixels = 0, std::uint64_t gap_rows = 0) {
    const std::uint64_t row_pitch = (size[0] + gap_pixels) * pixel_bytes;
    return {CL_MEM_OBJECT_IMAGE3D,
            {},
            {size, pixel_bytes, row_pitch, row_pitch * (size[1] + gap_rows)}};
}

using Pairs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

/// Appends the offsets at both ends of each byte of the block that belongs to a pixel.
void list_bytes(const ImageShape& image, const Block& block, Pairs& pairs) {
    const auto& [size, pixel, row_pitch, slice_pitch] = image.layout;
    for_each_row(block, [&](Range row, std::uint64_t other) {
        for (std::uint64_t at = row.begin; at < row.end; ++at, ++other) {
            if (at % row_pitch < size[0] * pixel && at % slice_pitch < size[1] * row_pitch) {
                pairs.emplace_back(at, other);
            }
        }
    });
}

TEST(PixelBoxes, ABoxOfTheImageStaysOneBox) {
    const ImageShape image = volume_of({8, 6, 5}, 1, 2);
    const Block block{image.extent_of({3, 4, 2}), image.layout_at({5, 1, 3}), {7, 16, 100}};
    EXPECT_EQ(pixel_boxes(image, block), (PixelBoxes{{{5, 1, 3}, {3, 4, 2}, {7, 16, 100}}}));
}

TEST(PixelBoxes, AWholeImageIsOneBoxDespiteItsGaps) {
    const ImageShape image = volume_of({8, 6, 5}, 1, 2);
    EXPECT_EQ(pixel_boxes(image, Block::linear({0, image.span_bytes()}, 0)),
              (PixelBoxes{{{0, 0, 0}, {8, 6, 5}, {0, 36, 288}}}));
}

TEST(PixelBoxes, ARunOfBytesIsAtMostFiveBoxes) {
    const ImageShape image = volume_of({8, 6, 50});
    const Range run{image.layout_at({3, 2, 1}).offset, image.layout_at({5, 4, 40}).offset};
    EXPECT_EQ(pixel_boxes(image, Block::linear(run, 0)).size(), 5);
}

TEST(PixelBoxes, HoldExactlyTheBlocksPixelsInOrder) {
    std::mt19937 random(11);
    const auto below = [&](std::uint64_t limit) { return random() % limit; };
    for (int tested = 0; tested < 5000;) {
        const ImageShape image =
            volume_of({1 + below(5), 1 + below(4), 1 + below(4)}, below(2), below(2));
        const Extent extent{(1 + below(1 + below(30))) * pixel_bytes, 1 + below(5), 1 + below(3)};
        const auto random_layout = [&] {
            const std::uint64_t row_pitch = extent.width_bytes + below(2) * below(9) * pixel_bytes;
            return Layout{below(12) * pixel_bytes, row_pitch,
                          row_pitch * extent.rows + below(2) * below(9) * pixel_bytes};
        };
        const Block block{extent, random_layout(), random_layout()};
        if (hull(extent, block.buffer).end > image.span_bytes()) continue;
        ++tested;

        Pairs expected;
        Pairs found;
        list_bytes(image, block, expected);
        for (const PixelBox& box : pixel_boxes(image, block)) {
            const Block part{image.extent_of(box.size), image.layout_at(box.origin), box.other};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                ASSERT_LE(box.origin[axis] + box.size[axis], image.layout.size[axis]);
            }
            ASSERT_GE(box.other.row_pitch, part.extent.width_bytes);
            ASSERT_GE(box.other.slice_pitch, box.other.row_pitch * box.size[1]);
            list_bytes(image, part, found);
        }
        ASSERT_EQ(found, expected) << "case " << tested;
    }
}

}  // namespace
}  // namespace yoke::runtime
