// Reads, writes, copies and fills, with their rectangle forms.

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

/// Has a kernel rewrite nearly all of a buffer, unchanged, so that the members hold its bytes.
void move_to_members(cl_command_queue queue, const Buffer& buffer) {
    const size_t groups = info(buffer).get<size_t>(CL_MEM_SIZE) / sizeof(cl_uint) / group_size;
    launch(queue, kernel_with("add", buffer, cl_uint{0}), groups * group_size);
}

struct TransferCase {
    const char* name;
    size_t size;
    cl_bool blocking;
};

/// Large transfers are staged in slices, so sizes and offsets are odd and host pointers unaligned.
class Transfers : public testing::TestWithParam<TransferCase> {
protected:
    void expect_buffer_matches_model() {
        move_to_members(queue, buffer);
        EXPECT_TRUE(same_bytes(contents<cl_uchar>(queue, buffer), model));
    }

    const size_t size = GetParam().size;
    const cl_bool blocking = GetParam().blocking;
    Bytes model = random_bytes(size, 1);
    Buffer buffer = buffer_of(model);
    Queue queue = make_queue();
};

constexpr size_t large = (33 << 20) + 12345;
INSTANTIATE_TEST_SUITE_P(, Transfers,
                         testing::Values(TransferCase{"SmallBlocking", 5003, CL_TRUE},
                                         TransferCase{"SmallNonBlocking", 5003, CL_FALSE},
                                         TransferCase{"LargeBlocking", large, CL_TRUE},
                                         TransferCase{"LargeNonBlocking", large, CL_FALSE}),
                         [](const auto& test) { return test.param.name; });

TEST_P(Transfers, WriteHasConsumedItsSourceOnceComplete) {
    move_to_members(queue, buffer);
    Bytes source = random_bytes(size, 2);
    const size_t length = size - 1000;
    std::memcpy(&model[777], &source[3], length);
    Event written;
    check(clEnqueueWriteBuffer(queue, buffer, blocking, 777, length, &source[3], 0, nullptr,
                               written.out()));
    if (!blocking) wait(written);
    std::memset(source.data(), 0, size);
    expect_buffer_matches_model();
}

TEST_P(Transfers, ReadAfterWriteAndKernelFillsOnlyTheBytesAskedFor) {
    const Bytes source = random_bytes(size, 2);
    check(
        clEnqueueWriteBuffer(queue, buffer, blocking, 0, size, source.data(), 0, nullptr, nullptr));
    move_to_members(queue, buffer);
    Bytes target = model;
    const size_t length = size - 1000;
    check(
        clEnqueueReadBuffer(queue, buffer, blocking, 333, length, &target[5], 0, nullptr, nullptr));
    if (!blocking) check(clFinish(queue));
    std::memcpy(&model[5], &source[333], length);
    EXPECT_TRUE(same_bytes(target, model));
}

TEST_P(Transfers, CopyAndFillChangeOnlyTheirRanges) {
    const Bytes source = random_bytes(size, 2);
    const Buffer other = buffer_of(source);
    // Here the parameter chooses where the bytes lie when the commands start.
    move_to_members(queue, blocking ? other : buffer);
    check(clEnqueueCopyBuffer(queue, other, buffer, 11, 501, size - 600, 0, nullptr, nullptr));
    std::memcpy(&model[501], &source[11], size - 600);
    cl_uchar pattern = 0x5A;
    check(clEnqueueFillBuffer(queue, buffer, &pattern, 1, 7, size / 3, 0, nullptr, nullptr));
    std::memset(&model[7], std::exchange(pattern, 0), size / 3);
    expect_buffer_matches_model();
}

TEST_P(Transfers, RectanglesGoInAndComeOut) {
    const size_t pitch = size / 42;
    const Triple region{pitch - 9, 12, 3};
    const Box device_box{{5, 1, 0}, pitch, pitch * 14};
    const Box host_box{{2, 0, 0}, pitch - 4, (pitch - 4) * 13};
    const auto transfer = [&](auto function, auto* host) {
        return function(queue, buffer, blocking, device_box.origin.data(), host_box.origin.data(),
                        region.data(), device_box.row_pitch, device_box.slice_pitch,
                        host_box.row_pitch, host_box.slice_pitch, host, 0, nullptr, nullptr);
    };
    const Bytes source = random_bytes(size, 2);
    Bytes target(size);
    move_to_members(queue, buffer);
    check(transfer(clEnqueueWriteBufferRect, source.data()));
    move_to_members(queue, buffer);
    check(transfer(clEnqueueReadBufferRect, target.data()));
    if (!blocking) check(clFinish(queue));

    Bytes expected(size);
    copy_box(source.data(), host_box, expected.data(), host_box, region);
    EXPECT_TRUE(same_bytes(target, expected));
    copy_box(source.data(), host_box, model.data(), device_box, region);
    expect_buffer_matches_model();
}

class TransferRules : public testing::Test {
protected:
    cl_int copy(cl_mem source, cl_mem target, size_t from, size_t to, size_t length) {
        return clEnqueueCopyBuffer(queue, source, target, from, to, length, 0, nullptr, nullptr);
    }
    cl_int copy_within(const Box& from, const Box& to, const Triple& region) {
        return clEnqueueCopyBufferRect(queue, buffer, buffer, from.origin.data(), to.origin.data(),
                                       region.data(), from.row_pitch, from.slice_pitch,
                                       to.row_pitch, to.slice_pitch, 0, nullptr, nullptr);
    }
    cl_int write_box(const Box& to, const Box& from, const Triple& region) {
        return clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, to.origin.data(),
                                        from.origin.data(), region.data(), to.row_pitch,
                                        to.slice_pitch, from.row_pitch, from.slice_pitch,
                                        host.data(), 0, nullptr, nullptr);
    }
    /// So that a refused call is seen to have changed nothing.
    void TearDown() override { EXPECT_TRUE(same_bytes(contents<cl_uchar>(queue, buffer), model)); }

    static constexpr size_t size = 4096;
    Bytes model = random_bytes(size, 1);
    Bytes host = random_bytes(2 * size, 2);
    Buffer buffer = buffer_of(model);
    Queue queue = make_queue();
};

TEST_F(TransferRules, RangesMustLieInsideTheBuffer) {
    const Buffer other = make_buffer(2 * size);
    for (const auto& [offset, length] : std::initializer_list<std::pair<size_t, size_t>>{
             {0, size + 1}, {size, 1}, {size - 1, 2}, {SIZE_MAX, 2}, {2, SIZE_MAX}}) {
        SCOPED_TRACE(testing::Message() << offset << "+" << length);
        EXPECT_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, length, host.data(), 0,
                                       nullptr, nullptr),
                  CL_INVALID_VALUE);
        EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, length, host.data(), 0,
                                      nullptr, nullptr),
                  CL_INVALID_VALUE);
        EXPECT_EQ(
            clEnqueueFillBuffer(queue, buffer, host.data(), 1, offset, length, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
        EXPECT_EQ(copy(other, buffer, 0, offset, length), CL_INVALID_VALUE);
        EXPECT_EQ(copy(buffer, other, offset, 0, length), CL_INVALID_VALUE);
    }
    EXPECT_EQ(copy(other, make_sub_buffer(buffer, 0, 8), 0, 0, 9), CL_INVALID_VALUE);
}

TEST_F(TransferRules, HostPointerMustNotBeNull) {
    EXPECT_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr),
              CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr),
              CL_INVALID_VALUE);
}

TEST_F(TransferRules, FillNeedsAPowerOfTwoPatternThatDividesItsRange) {
    const auto fill_with = [&](const void* pattern, size_t unit, size_t offset, size_t length) {
        return clEnqueueFillBuffer(queue, buffer, pattern, unit, offset, length, 0, nullptr,
                                   nullptr);
    };
    EXPECT_EQ(fill_with(nullptr, 4, 0, 4), CL_INVALID_VALUE);
    for (const size_t unit : {0, 3, 256}) {
        EXPECT_EQ(fill_with(host.data(), unit, 0, 768), CL_INVALID_VALUE) << unit;
    }
    EXPECT_EQ(fill_with(host.data(), 4, 2, 4), CL_INVALID_VALUE);
    EXPECT_EQ(fill_with(host.data(), 4, 0, 6), CL_INVALID_VALUE);
}

TEST_F(TransferRules, CopiesMayTouchButNotOverlap) {
    EXPECT_EQ(copy(buffer, buffer, 0, 99, 100), CL_MEM_COPY_OVERLAP);
    EXPECT_EQ(copy(buffer, buffer, 99, 0, 100), CL_MEM_COPY_OVERLAP);
    const Buffer low = make_sub_buffer(buffer, 0, 2048);
    const Buffer high = make_sub_buffer(buffer, 1024, 2048);
    EXPECT_EQ(copy(low, high, 1000, 0, 25), CL_MEM_COPY_OVERLAP);
    EXPECT_EQ(copy(buffer, high, 1024, 0, 1), CL_MEM_COPY_OVERLAP);
    EXPECT_EQ(copy(low, high, 1000, 0, 24), CL_SUCCESS);
    std::memcpy(&model[1024], &model[1000], 24);
}

TEST_F(TransferRules, RectanglesMayInterleaveButNotOverlap) {
    const Box left{{0, 0, 0}, 32, 512};
    const Box right{{16, 0, 0}, 32, 512};
    EXPECT_EQ(copy_within(left, right, {17, 4, 2}), CL_MEM_COPY_OVERLAP);
    EXPECT_EQ(copy_within(left, {{0, 3, 1}, 32, 512}, {16, 4, 2}), CL_MEM_COPY_OVERLAP);
    EXPECT_EQ(copy_within(left, {{0, 0, 2}, 64, 1024}, {16, 4, 1}), CL_INVALID_VALUE);
    EXPECT_EQ(copy_within(left, right, {16, 4, 2}), CL_SUCCESS);
    copy_box(model.data(), left, model.data(), right, {16, 4, 2});
}

TEST_F(TransferRules, ZeroPitchesMeanTightlyPacked) {
    EXPECT_EQ(write_box({{1, 1, 1}}, {{0, 1, 0}}, {10, 3, 2}), CL_SUCCESS);
    copy_box(host.data(), {{0, 1, 0}, 10, 30}, model.data(), {{1, 1, 1}, 10, 30}, {10, 3, 2});
}

TEST_F(TransferRules, RectangleMayEndAtTheLastByteButNotPastIt) {
    const Triple region{8, 2, 1};
    EXPECT_EQ(write_box({{size - 107, 0, 0}, 100, 200}, {}, region), CL_INVALID_VALUE);
    const Box last{{size - 108, 0, 0}, 100, 200};
    EXPECT_EQ(write_box(last, {}, region), CL_SUCCESS);
    copy_box(host.data(), {{}, 8, 16}, model.data(), last, region);
}

TEST_F(TransferRules, RectanglesNeedSoundShapes) {
    EXPECT_EQ(write_box({}, {}, {8, 0, 1}), CL_INVALID_VALUE);
    EXPECT_EQ(write_box({{}, 7, 0}, {}, {8, 2, 2}), CL_INVALID_VALUE);
    EXPECT_EQ(write_box({}, {{}, 7, 0}, {8, 2, 2}), CL_INVALID_VALUE);
    EXPECT_EQ(write_box({{}, 8, 15}, {}, {8, 2, 2}), CL_INVALID_VALUE);
    // Each of these wraps round to a small offset.
    constexpr size_t half = size_t{1} << 63;
    EXPECT_EQ(write_box({{0, half, 0}, 8, 16}, {}, {8, 2, 1}), CL_INVALID_VALUE);
    EXPECT_EQ(write_box({{}, half, 0}, {}, {8, 3, 1}), CL_INVALID_VALUE);
    const Triple zero{};
    EXPECT_EQ(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero.data(), zero.data(), nullptr, 0,
                                      0, 0, 0, host.data(), 0, nullptr, nullptr),
              CL_INVALID_VALUE);
}

TEST_F(TransferRules, MigrationNeedsBuffersAndKnownFlags) {
    const auto migrate = [&](cl_uint count, const cl_mem* list, cl_mem_migration_flags flags) {
        return clEnqueueMigrateMemObjects(queue, count, list, flags, 0, nullptr, nullptr);
    };
    EXPECT_EQ(migrate(0, buffer.list(), 0), CL_INVALID_VALUE);
    EXPECT_EQ(migrate(1, nullptr, 0), CL_INVALID_VALUE);
    EXPECT_EQ(migrate(1, buffer.list(), 1 << 9), CL_INVALID_VALUE);
    // Giving up a sub-buffer's contents must not give up its neighbours'.
    move_to_members(queue, buffer);
    const Buffer part = make_sub_buffer(buffer, 1024, 1024);
    EXPECT_EQ(migrate(1, part.list(), CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED), CL_SUCCESS);
    fill(queue, part, 0);
    std::memset(&model[1024], 0, 1024);
}

}  // namespace
}  // namespace yoke::api_test
