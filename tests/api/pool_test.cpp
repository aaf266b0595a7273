// Jobs that are larger than the members, which CTest caps at `cap_bytes` each.

#include <unistd.h>

#include <fstream>

#include "tests/api/fresh_process.hpp"
#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

constexpr size_t cap_bytes = 128 << 10;
constexpr size_t cap_words = cap_bytes / sizeof(cl_uint);
constexpr size_t large_words = 4 * cap_words;

constexpr const char* source =
#include "pool_kernels.cl.inc"
    ;

cl_program pool_program() {
    static const Program program = build(source);
    return program;
}

template <class... Arguments>
Kernel pool_kernel(const char* name, const Arguments&... arguments) {
    Kernel kernel = create(clCreateKernel, pool_program(), name);
    set_arguments(kernel, arguments...);
    return kernel;
}

Words random_words(size_t count, unsigned seed) {
    Words words(count);
    std::ranges::generate(words, std::mt19937(seed));
    return words;
}

void expect_words(cl_command_queue queue, cl_mem buffer, const Words& expected) {
    EXPECT_TRUE(
        same_bytes(contents<cl_uchar>(queue, buffer),
                   {reinterpret_cast<const cl_uchar*>(expected.data()), 4 * expected.size()}));
}

Words plus(Words words, cl_uint amount) {
    for (cl_uint& word : words) word += amount;
    return words;
}

class Pool : public testing::Test {
protected:
    void SetUp() override {
        if (!std::getenv("API_TESTS_ARE_CAPPED")) GTEST_SKIP() << "the members have no cap";
    }

    static size_t member_count() {
        return std::ranges::count(std::string_view(std::getenv("YOKE_MEMBERS")), ',') + 1;
    }

    /// Runs `body` in a fresh process, and returns what all members were sent.
    static size_t bytes_sent_within_caps(const std::function<void(cl_command_queue)>& body) {
        size_t sent = 0;
        size_t peak = 0;
        for (const MemberStatistics& member : member_statistics_of([&] { body(make_queue()); })) {
            sent += member.bytes_in;
            peak = std::max(peak, member.peak_bytes);
        }
        EXPECT_LE(peak, cap_bytes);
        EXPECT_GT(peak, cap_bytes / 4);
        return sent;
    }
};

void blur_steps(cl_command_queue queue, int width, int height, int steps) {
    Words model = random_words(static_cast<size_t>(width) * height, 1);
    std::array buffers{buffer_of(model), make_buffer(4 * model.size())};
    for (int step = 0; step < steps; ++step) {
        launch(queue, pool_kernel("blur", buffers[1], buffers[0], width, height),
               {2, {size_t(width), size_t(height), 1}, {8, 8, 1}});
        std::swap(buffers[0], buffers[1]);
        const auto at = [&, before = model](int x, int y) {
            return before[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
        };
        for (int i = 0; i < width * height; ++i) {
            const auto [y, x] = std::div(i, width);
            model[i] = at(x - 1, y) + 3 * at(x + 1, y) + 5 * at(x, y - 1) + 7 * at(x, y + 1);
        }
    }
    expect_words(queue, buffers[0], model);
}

TEST_F(Pool, AStencilOfFourTimesTheCapSendsItsInputAboutOnceAStep) {
    const size_t sent = bytes_sent_within_caps([](auto queue) { blur_steps(queue, 128, 1024, 3); });
    EXPECT_LT(sent, 3 * 4 * cap_bytes * 1.1);
}

TEST_F(Pool, AStencilWhoseRowsAreTooLongForTheCapRuns) {
    bytes_sent_within_caps([](auto queue) { blur_steps(queue, 8200, 24, 2); });
}

TEST_F(Pool, AStencilThatFitsTheMembersTogetherMovesOnlyHalos) {
    const int height = 200 * static_cast<int>(member_count());
    const size_t sent =
        bytes_sent_within_caps([=](auto queue) { blur_steps(queue, 64, height, 20); });
    EXPECT_LT(sent, 2.25 * 4 * 64 * height);
}

void multiply(cl_command_queue queue, const char* name, const size_t* local_size) {
    constexpr size_t n = 368;
    static_assert(n * n >= large_words);
    const Words a = random_words(n * n, 1);
    const Words b = random_words(n * n, 2);
    Words c(n * n);
    for (size_t row = 0; row < n; ++row) {
        for (size_t p = 0; p < n; ++p) {
            for (size_t column = 0; column < n; ++column)
                c[row * n + column] += a[row * n + p] * b[p * n + column];
        }
    }
    const std::array buffers{make_buffer(4 * n * n), buffer_of(a), buffer_of(b)};
    const Kernel kernel = pool_kernel(name, buffers[0], buffers[1], buffers[2], cl_int{n});
    check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, Triple{n, n}.data(), local_size, 0,
                                 nullptr, nullptr));
    expect_words(queue, buffers[0], c);
}

TEST_F(Pool, ProductsOfMatricesFourTimesTheCapRun) {
    bytes_sent_within_caps([](auto queue) {
        const Triple tile{8, 8};
        multiply(queue, "product", tile.data());
        multiply(queue, "tiled_product", tile.data());
        multiply(queue, "product", nullptr);
    });
}

TEST_F(Pool, AGridStrideLoopRuns) {
    bytes_sent_within_caps([](auto queue) {
        const Buffer data = buffer_of(sequence(large_words + 5));
        launch(queue, pool_kernel("add_in_strides", data, cl_uint{large_words + 5}), 4096);
        expect_words(queue, data, sequence(large_words + 5, 0, 2));
    });
}

TEST_F(Pool, RowsThatAnIndexArrayBoundsStream) {
    bytes_sent_within_caps([](auto queue) {
        Words starts{0};
        Words expected;
        std::mt19937 random(1);
        while (starts.back() < large_words || expected.size() % group_size != 0) {
            const cl_uint length = random() % 60;
            expected.push_back(length * starts.back() + length * (length - 1) / 2);
            starts.push_back(starts.back() + length);
        }
        const std::array buffers{make_buffer(4 * expected.size()), buffer_of(starts),
                                 buffer_of(sequence(starts.back()))};
        launch(queue, pool_kernel("sum_rows", buffers[0], buffers[1], buffers[2]), expected.size());
        expect_words(queue, buffers[0], expected);
    });
}

TEST_F(Pool, BinsTablesAndImagesStayWhileTheRestStreams) {
    bytes_sent_within_caps([](auto queue) {
        const Buffer data = buffer_of(sequence(large_words));
        const Buffer bins = buffer_of(Words(8, 1));
        launch(queue, kernel_with("histogram", bins, data), large_words);
        expect_words(queue, bins, Words(8, 1 + large_words / 8));

        const Buffer table = buffer_of(sequence(16, 100));
        launch(queue, pool_kernel("look_up", data, table, cl_mem{}), large_words);

        Words pixels = sequence(4 * 256);
        const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
        const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 16};
        const Buffer image =
            create(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
        launch(queue, pool_kernel("add_pixels", data, image), large_words);
        Words expected(large_words);
        for (size_t i = 0; i < large_words; ++i) expected[i] = 100 + i % 16 + 4 * (i % 256);
        expect_words(queue, data, expected);
    });
}

TEST_F(Pool, SubBuffersAndAliasesOfOneLargeBufferStream) {
    bytes_sent_within_caps([](auto queue) {
        constexpr size_t part = 4 * large_words;
        Words model = random_words(3 * large_words, 1);
        const Buffer arena = buffer_of(model);
        const Buffer first = make_sub_buffer(arena, 0, part);
        const Buffer last = make_sub_buffer(arena, 2 * part, part);
        launch(queue, kernel_with("combine", last, first, last), large_words);
        for (size_t i = 0; i < large_words; ++i) model[2 * large_words + i] += 3 * model[i];

        const Buffer small = make_sub_buffer(arena, part + 4096, 1024);
        launch(queue, kernel_with("add", small, cl_uint{9}), 256);
        for (size_t i = 0; i < 256; ++i) model[large_words + 1024 + i] += 9;
        expect_words(queue, arena, model);
    });
}

TEST_F(Pool, UnalignedMemoryOfTheProgramsStreams) {
    bytes_sent_within_caps([](auto queue) {
        Words memory = sequence(large_words + 2);
        const Buffer data = make_buffer(4 * large_words, CL_MEM_USE_HOST_PTR, &memory[1]);
        launch(queue, kernel_with("add", data, cl_uint{7}), large_words);
        expect_words(queue, data, sequence(large_words, 8));
        EXPECT_EQ(memory.front(), 0U);
        EXPECT_EQ(memory.back(), large_words + 1);
    });
}

/// Launches on a new buffer that leaves room for little else.
void crowd_out(cl_command_queue queue) {
    const size_t words = cap_words / 8 * 7;
    const Buffer other = make_buffer(4 * words);
    wait(launch(queue,
                kernel_with("scatter", other, buffer_of(Words(4 * group_size)), cl_uint{words}),
                4 * group_size));
}

TEST_F(Pool, EvictionLeavesAloneWhatIsBeingWrittenThroughAMap) {
    bytes_sent_within_caps([](auto queue) {
        constexpr size_t words = cap_words / 2;
        const Buffer data = buffer_of(sequence(words));
        launch(queue, kernel_with("add", data, cl_uint{1}), words);
        cl_int code = CL_SUCCESS;
        void* mapped = clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                          400, 0, nullptr, nullptr, &code);
        check(code);
        std::memset(mapped, 0, 400);
        crowd_out(queue);
        check(clEnqueueUnmapMemObject(queue, data, mapped, 0, nullptr, nullptr));
        Words expected = sequence(words, 1);
        std::fill_n(expected.begin(), 100, 0);
        expect_words(queue, data, expected);
    });
}

TEST_F(Pool, TheLeastRecentlyUsedBufferIsEvicted) {
    if (member_count() > 1 && !must_split()) GTEST_SKIP() << "auto may take a launch off the lead";
    constexpr size_t words = cap_words / 4;
    const size_t sent = bytes_sent_within_caps([](auto queue) {
        std::array<Buffer, 4> buffers;
        for (Buffer& buffer : buffers) buffer = buffer_of(Words(words));
        // Three fit. One group keeps each launch on the lead.
        for (const size_t i : {0, 1, 2, 0, 3, 0, 2, 3}) {
            wait(launch(queue, pool_kernel("add_in_strides", buffers[i], cl_uint{words}),
                        group_size));
        }
        expect_words(queue, buffers[1], sequence(words));
    });
    EXPECT_EQ(sent, 4 * 4 * words);
}

TEST_F(Pool, ThreadsThatCrowdEachOtherOutLoseNothing) {
    bytes_sent_within_caps([](auto) {
        const auto work = [](size_t words) {
            const Queue queue = make_queue();
            const Buffer data = buffer_of(sequence(words));
            for (int round = 0; round < 25; ++round) {
                const Buffer temporary = make_buffer(4 * words);
                launch(queue, kernel_with("add", temporary, cl_uint{1}), words);
                launch(queue, kernel_with("combine", data, temporary, data), words);
            }
            expect_words(queue, data, sequence(words, 75));
        };
        std::vector<std::jthread> threads;
        for (const size_t eighths : {1, 2, 3, 3, 20})
            threads.emplace_back(work, cap_words / 8 * eighths);
    });
}

TEST_F(Pool, ALaunchEvictsCopiesThatOtherThreadsAreJustMaking) {
    bytes_sent_within_caps([](auto queue) {
        const std::jthread filler([](const std::stop_token& stop) {
            const Queue own = make_queue();
            std::array<Buffer, 8> kept;
            for (size_t i = 0; !stop.stop_requested(); ++i) {
                kept[i % kept.size()] = make_buffer(cap_bytes / 8 + 4 * (i % 100));
                wait(fill(own, kept[i % kept.size()], 1));
            }
        });
        for (int round = 0; round < 300; ++round) crowd_out(queue);
    });
}

TEST_F(Pool, ALaunchThatFitsNowhereFailsAndLosesNothing) {
    bytes_sent_within_caps([](auto queue) {
        const Words indices = random_words(large_words, 1);
        const Buffer in = buffer_of(indices);
        const Buffer out = buffer_of(sequence(cap_words / 2));
        launch(queue, kernel_with("add", out, cl_uint{1}), cap_words / 2);
        launch(queue, kernel_with("add", in, cl_uint{1}), large_words);

        const Kernel gather = kernel_with("gather", out, in, cl_uint{large_words});
        const size_t items = cap_words / 2;
        testing::internal::CaptureStderr();
        const cl_int code = clEnqueueNDRangeKernel(queue, gather, 1, nullptr, &items, &group_size,
                                                   0, nullptr, nullptr);
        const std::string log = testing::internal::GetCapturedStderr();
        EXPECT_EQ(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        EXPECT_THAT(log, testing::ContainsRegex(
                             "error: kernel gather .*'in' has 524288 bytes.* holds 131072 bytes"));

        expect_words(queue, out, sequence(cap_words / 2, 1));
        expect_words(queue, in, plus(indices, 1));
    });
}

/// Whether it can be cut shows only in its indices, which are all over a large buffer.
struct ScatteredGather {
    ScatteredGather() {
        for (cl_uint& index : indices) index %= large_words;
        index_buffer = buffer_of(indices);
        kernel = pool_kernel("pick", out, in, index_buffer);
    }

    Words indices = random_words(large_words, 1);
    Buffer out = make_buffer(4 * large_words);
    Buffer in = buffer_of(sequence(large_words));
    Buffer index_buffer;
    Kernel kernel;
};

TEST_F(Pool, IndicesThatLeaveNoWayFailTheCallOrBehindAUserEventTheCommand) {
    run_in_fresh_process([] {
        const Queue queue = make_queue();
        const ScatteredGather job;
        EXPECT_EQ(clEnqueueNDRangeKernel(queue, job.kernel, 1, nullptr, &large_words, &group_size,
                                         0, nullptr, nullptr),
                  CL_MEM_OBJECT_ALLOCATION_FAILURE);
        expect_words(queue, job.index_buffer, job.indices);

        const Event gate = make_user_event();
        const Event launched = launch(queue, job.kernel, large_words, {gate});
        complete(gate);
        EXPECT_EQ(clFinish(queue), CL_MEM_OBJECT_ALLOCATION_FAILURE);
        EXPECT_EQ(status(launched), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    });
}

TEST_F(Pool, ALaunchThatCannotBeCutGoesToAMemberWithRoom) {
    const auto members = member_statistics_of([] {
        setenv("YOKE_MEMBERS", "cpu:mem=128K,cpu:mem=2M", 1);
        const Queue queue = make_queue();
        const ScatteredGather job;
        launch(queue, job.kernel, large_words);
        expect_words(queue, job.out, job.indices);
    });
    EXPECT_LE(members.at(0).peak_bytes, cap_bytes);
    EXPECT_GT(members.at(1).peak_bytes, 4 * cap_bytes);
}

TEST_F(Pool, ReleasedBuffersDoNotPileUpBehindASlowCallback) {
    run_in_fresh_process([] {
        setenv("YOKE_MEMBERS", "cpu", 1);
        const auto resident_bytes = [] {
            size_t pages = 0;
            std::ifstream("/proc/self/statm") >> pages >> pages;
            return pages * getpagesize();
        };
        constexpr size_t size_bytes = 2 << 20;
        const Queue queue = make_queue();
        const auto busy_buffer = [&] {
            Buffer buffer = make_buffer(size_bytes);
            fill(queue, buffer, 1);
            return buffer;
        };
        static std::atomic<bool> may_return{false};
        const auto stall = [](cl_mem, void*) { may_return.wait(false); };
        check(clSetMemObjectDestructorCallback(busy_buffer(), stall, nullptr));

        const size_t before = resident_bytes();
        for (int i = 0; i < 100; ++i) busy_buffer();
        check(clFinish(queue));
        EXPECT_LT(resident_bytes(), before + 40 * size_bytes);
        may_return = true;
        may_return.notify_all();
    });
}

}  // namespace
}  // namespace yoke::api_test
