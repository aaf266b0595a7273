// Buffers, sub-buffers, host pointers and mapping.

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

constexpr size_t word_count = 1024;
constexpr size_t size = word_count * sizeof(cl_uint);

class Buffers : public testing::Test {
protected:
    cl_uint* map(cl_mem buffer, cl_map_flags mode, size_t offset = 0, size_t length = size) {
        cl_int code = CL_INVALID_VALUE;
        void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, mode, offset, length, 0, nullptr,
                                          nullptr, &code);
        check(code);
        return static_cast<cl_uint*>(mapped);
    }
    cl_int map_error(cl_mem buffer, cl_map_flags mode, size_t offset = 0, size_t length = 4) {
        return error_of(clEnqueueMapBuffer, queue, buffer, CL_TRUE, mode, offset, length, 0,
                        nullptr, nullptr);
    }
    cl_int unmap(cl_mem buffer, void* mapped) {
        const cl_int code = clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
        check(clFinish(queue));
        return code;
    }
    void add(const Buffer& buffer, cl_uint amount, size_t items = word_count) {
        launch(queue, kernel_with("add", buffer, amount), items);
    }

    Queue queue = make_queue();
};

cl_int sub_buffer_error(cl_mem parent, size_t origin, size_t length, cl_mem_flags flags = 0) {
    const cl_buffer_region region{origin, length};
    return error_of(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

TEST_F(Buffers, AnswerEveryQuery) {
    const Buffer buffer = make_buffer(100, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR);
    const Info about = info(buffer);
    EXPECT_EQ(about.get<cl_mem_object_type>(CL_MEM_TYPE), CL_MEM_OBJECT_BUFFER);
    EXPECT_EQ(about.get<cl_mem_flags>(CL_MEM_FLAGS), CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR);
    EXPECT_EQ(about.get<size_t>(CL_MEM_SIZE), 100);
    EXPECT_EQ(about.get<void*>(CL_MEM_HOST_PTR), nullptr);
    EXPECT_EQ(about.get<cl_uint>(CL_MEM_MAP_COUNT), 0);
    EXPECT_EQ(about.get<cl_context>(CL_MEM_CONTEXT), context());
    EXPECT_EQ(about.get<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT), nullptr);
    EXPECT_EQ(about.get<size_t>(CL_MEM_OFFSET), 0);
    EXPECT_EQ(about.get<cl_bool>(CL_MEM_USES_SVM_POINTER), CL_FALSE);
    EXPECT_THAT(about.bytes(CL_MEM_PROPERTIES), testing::IsEmpty());
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
}

TEST_F(Buffers, TakeOnlyAnEmptyPropertyList) {
    const cl_mem_properties empty[] = {0};
    const Buffer buffer = create(clCreateBufferWithProperties, context(), empty, 0, 8, nullptr);
    EXPECT_THAT(info(buffer).list<cl_mem_properties>(CL_MEM_PROPERTIES), testing::ElementsAre(0));
    const cl_mem_properties unknown[] = {unknown_name, 1, 0};
    EXPECT_EQ(error_of(clCreateBufferWithProperties, context(), unknown, 0, 8, nullptr),
              CL_INVALID_PROPERTY);
}

TEST_F(Buffers, RefuseBadFlagsSizesAndPointers) {
    cl_uint host = 0;
    const auto error = [](cl_mem_flags flags, size_t length, void* pointer) {
        return error_of(clCreateBuffer, context(), flags, length, pointer);
    };
    for (const cl_mem_flags flags :
         {CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY,
          CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY,
          CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY, 1 << 29}) {
        EXPECT_EQ(error(flags, 4, nullptr), CL_INVALID_VALUE) << flags;
    }
    EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host), CL_INVALID_VALUE);
    EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, &host), CL_INVALID_VALUE);
    EXPECT_EQ(error(CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
    EXPECT_EQ(error(CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
    EXPECT_EQ(error(0, 4, &host), CL_INVALID_HOST_PTR);
    EXPECT_EQ(error(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
    const auto largest = info(device()).get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    EXPECT_EQ(error(0, largest + 1, nullptr), CL_INVALID_BUFFER_SIZE);
}

TEST_F(Buffers, StartAsZerosEvenInReusedMemory) {
    for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR}) {
        for (int round = 0; round < 3; ++round) {
            const Buffer read = make_buffer(size, flags);
            const Buffer computed = make_buffer(size, flags);
            EXPECT_EQ(contents(queue, read), Words(word_count, 0));
            add(computed, 5, word_count / 2);
            Words expected(word_count / 2, 5);
            expected.resize(word_count, 0);
            EXPECT_EQ(contents(queue, computed), expected);
            for (const Buffer* dirty : {&read, &computed}) add(*dirty, 0xBAD);
            check(clFinish(queue));
        }
    }
}

TEST_F(Buffers, KernelAccessFlagsDoNotChangeWhatKernelsDo) {
    for (const cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) {
        const Buffer buffer = buffer_of(sequence(word_count), flags);
        add(buffer, 3);
        EXPECT_EQ(contents(queue, buffer), sequence(word_count, 3)) << flags;
    }
}

TEST_F(Buffers, HostAccessFlagsRefuseTheOtherDirection) {
    cl_uint word = 0;
    const auto read = [&](cl_mem buffer) {
        return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr);
    };
    const auto write = [&](cl_mem buffer) {
        return clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr);
    };
    const Buffer readable = make_buffer(size, CL_MEM_HOST_READ_ONLY);
    const Buffer writable = make_buffer(size, CL_MEM_HOST_WRITE_ONLY);
    const Buffer closed = buffer_of(sequence(word_count), CL_MEM_HOST_NO_ACCESS);
    EXPECT_EQ(write(writable), CL_SUCCESS);
    for (const cl_mem buffer : {writable.get(), closed.get()}) {
        EXPECT_EQ(read(buffer), CL_INVALID_OPERATION);
        EXPECT_EQ(map_error(buffer, CL_MAP_READ), CL_INVALID_OPERATION);
    }
    for (const cl_mem buffer : {readable.get(), closed.get()}) {
        EXPECT_EQ(write(buffer), CL_INVALID_OPERATION);
        EXPECT_EQ(map_error(buffer, CL_MAP_WRITE), CL_INVALID_OPERATION);
        EXPECT_EQ(map_error(buffer, CL_MAP_WRITE_INVALIDATE_REGION), CL_INVALID_OPERATION);
    }
    check(clEnqueueCopyBuffer(queue, closed, readable, 0, 0, size, 0, nullptr, nullptr));
    EXPECT_EQ(contents(queue, readable), sequence(word_count));
}

TEST_F(Buffers, CopyTheirHostPointerAtCreation) {
    for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR}) {
        Words host = sequence(word_count);
        const Buffer buffer = buffer_of(host, flags);
        std::ranges::fill(host, 9);
        add(buffer, 1);
        EXPECT_EQ(contents(queue, buffer), sequence(word_count, 1));
        EXPECT_EQ(host, Words(word_count, 9));
    }
}

TEST_F(Buffers, UsedHostPointerIsWhatMapReturnsAtAnyAlignment) {
    for (const size_t skew : {0, 1, 4, 64}) {
        alignas(4096) std::array<cl_uchar, size + 128> storage{};
        cl_uchar* host = &storage[skew];
        std::memcpy(host, sequence(word_count).data(), size);
        const Buffer buffer = make_buffer(size, CL_MEM_USE_HOST_PTR, host);
        EXPECT_EQ(info(buffer).get<void*>(CL_MEM_HOST_PTR), host);
        add(buffer, 10);

        void* mapped = map(buffer, CL_MAP_READ | CL_MAP_WRITE, 40, size - 40);
        EXPECT_EQ(mapped, host + 40);
        EXPECT_EQ(std::memcmp(host + 40, sequence(word_count, 20).data(), size - 40), 0) << skew;
        std::memset(host + 40, 0, size - 40);
        check(unmap(buffer, mapped));

        add(buffer, 1);
        Words expected = sequence(10, 11);
        expected.resize(word_count, 1);
        EXPECT_EQ(contents(queue, buffer), expected) << skew;
        EXPECT_THAT(std::span(storage).subspan(skew + size), testing::Each(0));
    }
}

TEST_F(Buffers, UsedHostPointerCanBeReadIntoAndWrittenFrom) {
    Words host = sequence(word_count);
    const Buffer buffer = make_buffer(size, CL_MEM_USE_HOST_PTR, host.data());
    add(buffer, 1);
    check(clFinish(queue));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, host.data(), 0, nullptr, nullptr));
    EXPECT_EQ(host, sequence(word_count, 1));
    std::ranges::fill(host, 4);
    check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, host.data(), 0, nullptr, nullptr));
    add(buffer, 1);
    EXPECT_EQ(contents(queue, buffer), Words(word_count, 5));
}

TEST_F(Buffers, MappedStagingBufferFeedsAndReceivesOtherBuffers) {
    const Buffer staging = make_buffer(size, CL_MEM_ALLOC_HOST_PTR);
    const Buffer work = make_buffer(size);
    cl_uint* mapped = map(staging, CL_MAP_READ | CL_MAP_WRITE);
    std::ranges::copy(sequence(word_count), mapped);
    for (cl_uint round = 1; round <= 3; ++round) {
        check(clEnqueueWriteBuffer(queue, work, CL_FALSE, 0, size, mapped, 0, nullptr, nullptr));
        add(work, 1);
        check(clEnqueueReadBuffer(queue, work, CL_FALSE, 0, size, mapped, 0, nullptr, nullptr));
    }
    check(clFinish(queue));
    EXPECT_EQ(Words(mapped, mapped + word_count), sequence(word_count, 3));
    check(unmap(staging, mapped));
    EXPECT_EQ(contents(queue, staging), sequence(word_count, 3));
}

TEST_F(Buffers, MapForWritingKeepsWhatTheHostLeavesAlone) {
    for (const cl_map_flags mode : {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
        const Buffer buffer = buffer_of(sequence(word_count));
        add(buffer, 1);
        cl_uint* mapped = map(buffer, mode, 400, mode == CL_MAP_WRITE ? 800 : 4);
        mapped[0] = 77;
        check(unmap(buffer, mapped));
        add(buffer, 1);
        Words expected = sequence(word_count, 2);
        expected[100] = 78;
        EXPECT_EQ(contents(queue, buffer), expected) << mode;
    }
}

TEST_F(Buffers, CountTheirMappings) {
    const Buffer buffer = buffer_of(sequence(word_count));
    cl_uint* first = map(buffer, CL_MAP_READ);
    cl_uint* again = map(buffer, CL_MAP_READ);
    cl_uint* inner = map(buffer, CL_MAP_READ, 8, 4);
    EXPECT_EQ(info(buffer).get<cl_uint>(CL_MEM_MAP_COUNT), 3);
    EXPECT_EQ(unmap(buffer, first), CL_SUCCESS);
    EXPECT_EQ(again[5], 5);
    EXPECT_EQ(inner[0], 2);
    EXPECT_EQ(unmap(buffer, again), CL_SUCCESS);
    EXPECT_EQ(unmap(buffer, inner), CL_SUCCESS);
    EXPECT_EQ(info(buffer).get<cl_uint>(CL_MEM_MAP_COUNT), 0);
    EXPECT_EQ(unmap(buffer, inner), CL_INVALID_VALUE);
}

TEST_F(Buffers, RefuseBadMappings) {
    const Buffer buffer = make_buffer(size);
    EXPECT_EQ(map_error(buffer, CL_MAP_READ, size - 3, 4), CL_INVALID_VALUE);
    EXPECT_EQ(map_error(buffer, CL_MAP_READ, SIZE_MAX, 4), CL_INVALID_VALUE);
    EXPECT_EQ(map_error(buffer, CL_MAP_READ, 0, 0), CL_INVALID_VALUE);
    EXPECT_EQ(map_error(buffer, 1 << 9), CL_INVALID_VALUE);
    EXPECT_EQ(map_error(buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION), CL_INVALID_VALUE);
    EXPECT_EQ(info(buffer).get<cl_uint>(CL_MEM_MAP_COUNT), 0);
    cl_uint* mapped = map(buffer, CL_MAP_READ);
    EXPECT_EQ(unmap(buffer, mapped + 1), CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 1, nullptr, nullptr),
              CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_EQ(unmap(buffer, mapped), CL_SUCCESS);
}

using SubBuffers = Buffers;

TEST_F(SubBuffers, InheritFlagsAndTheHostPointer) {
    Bytes host(size);
    constexpr cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR;
    const Buffer parent = make_buffer(size, flags, host.data());
    const size_t origin = base_alignment();
    const Buffer part = make_sub_buffer(parent, origin, 10);
    const Info about = info(part);
    EXPECT_EQ(about.get<cl_mem_flags>(CL_MEM_FLAGS), flags);
    EXPECT_EQ(about.get<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT), parent.get());
    EXPECT_EQ(about.get<size_t>(CL_MEM_OFFSET), origin);
    EXPECT_EQ(about.get<size_t>(CL_MEM_SIZE), 10);
    EXPECT_EQ(about.get<void*>(CL_MEM_HOST_PTR), &host[origin]);
    EXPECT_EQ(map_error(part, CL_MAP_WRITE), CL_INVALID_OPERATION);
    void* mapped = map(part, CL_MAP_READ, 4, 4);
    EXPECT_EQ(mapped, &host[origin + 4]);
    check(unmap(part, mapped));
}

TEST_F(SubBuffers, RefuseBadRegionsAndWiderAccess) {
    const Buffer parent = make_buffer(size, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
    EXPECT_EQ(sub_buffer_error(parent, base_alignment() / 2, 4), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    EXPECT_EQ(sub_buffer_error(parent, 0, 0), CL_INVALID_BUFFER_SIZE);
    EXPECT_EQ(sub_buffer_error(parent, 0, size + 1), CL_INVALID_VALUE);
    EXPECT_EQ(sub_buffer_error(parent, base_alignment(), SIZE_MAX), CL_INVALID_VALUE);
    for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_HOST_READ_ONLY,
                                     CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
        EXPECT_EQ(sub_buffer_error(parent, 0, 4, flags), CL_INVALID_VALUE) << flags;
    }
    EXPECT_EQ(sub_buffer_error(make_sub_buffer(parent, 0, 8), 0, 4), CL_INVALID_MEM_OBJECT);
    const cl_buffer_region region{0, 4};
    EXPECT_EQ(error_of(clCreateSubBuffer, parent, 0, unknown_name, &region), CL_INVALID_VALUE);
    EXPECT_EQ(error_of(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, nullptr),
              CL_INVALID_VALUE);
}

TEST_F(SubBuffers, ThatOverlapSeeEachOthersWrites) {
    const Buffer parent = make_buffer(size);
    const Buffer low = make_sub_buffer(parent, 0, size / 2);
    const Buffer middle = make_sub_buffer(parent, size / 4, size / 2);
    add(low, 1, word_count / 2);
    add(middle, 10, word_count / 2);
    Words expected;
    for (const cl_uint value : {1, 11, 10, 0})
        expected.insert(expected.end(), word_count / 4, value);
    EXPECT_EQ(contents(queue, parent), expected);
}

TEST_F(SubBuffers, OfOneParentServeAsSeveralArguments) {
    const Buffer parent = buffer_of(sequence(word_count));
    const Buffer high = make_sub_buffer(parent, size / 2, size / 2);
    launch(queue, kernel_with("combine", high, parent, high), word_count / 2);
    EXPECT_EQ(contents(queue, high), sequence(word_count / 2, word_count / 2, 4));
    EXPECT_EQ(contents(queue, make_sub_buffer(parent, 0, size / 2)), sequence(word_count / 2));
}

TEST_F(SubBuffers, KeepTheirParentsBytesAlive) {
    const Buffer part = make_sub_buffer(buffer_of(sequence(word_count)), size / 2, size / 2);
    add(part, 1, word_count / 2);
    EXPECT_EQ(contents(queue, part), sequence(word_count / 2, word_count / 2 + 1));
}

}  // namespace
}  // namespace yoke::api_test
