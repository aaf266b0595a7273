// Rectangles whose last gap would lie far beyond the buffer's end, which some drivers refuse.

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

class WidePitch : public testing::TestWithParam<Triple> {};

TEST_P(WidePitch, RectangleMayEndWithTheBuffer) {
    const Triple region = GetParam();
    const Triple zero{};
    const Box wide{zero, 20'000, 20'000 * (region[1] + 1)};
    const Box tight{zero, region[0], region[0] * region[1]};
    const size_t size =
        (region[2] - 1) * wide.slice_pitch + (region[1] - 1) * wide.row_pitch + region[0];
    const Bytes written = random_bytes(tight.slice_pitch * region[2], 9);
    const Queue queue = make_queue();
    const Buffer source = make_buffer(size);
    const Buffer target = make_buffer(size);

    check(clEnqueueWriteBufferRect(queue, source, CL_TRUE, zero.data(), zero.data(), region.data(),
                                   wide.row_pitch, wide.slice_pitch, 0, 0, written.data(), 0,
                                   nullptr, nullptr));
    check(clEnqueueCopyBufferRect(queue, source, target, zero.data(), zero.data(), region.data(),
                                  wide.row_pitch, wide.slice_pitch, wide.row_pitch,
                                  wide.slice_pitch, 0, nullptr, nullptr));
    Bytes expected(size);
    copy_box(written.data(), tight, expected.data(), wide, region);
    Bytes read(written.size());
    check(clEnqueueReadBufferRect(queue, target, CL_TRUE, zero.data(), zero.data(), region.data(),
                                  wide.row_pitch, wide.slice_pitch, 0, 0, read.data(), 0, nullptr,
                                  nullptr));
    EXPECT_TRUE(same_bytes(read, written));
    EXPECT_TRUE(same_bytes(contents<cl_uchar>(queue, target), expected));
}

INSTANTIATE_TEST_SUITE_P(Shapes, WidePitch,
                         testing::Values(Triple{24, 2, 1}, Triple{24, 5, 1}, Triple{24, 1, 3},
                                         Triple{24, 3, 2}, Triple{24, 3, 4}));

}  // namespace
}  // namespace yoke::api_test
