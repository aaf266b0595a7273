// The typed interface: hand-worked cases, events, threads, large offsets and refusals.

#include <gmock/gmock.h>

#include <numeric>
#include <thread>
#include <yoke/blas.hpp>

#include "tests/blas_core/model.hpp"

namespace yoke::blas::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using Floats = std::vector<float>;

template <class T>
Owned<cl_mem> buffer_of(const std::vector<T>& values) {
    return make_buffer(context(), values.size() * sizeof(T), values.data());
}

template <class T = float>
std::vector<T> read_back(const Owned<cl_mem>& buffer, Index count, Index offset = 0) {
    std::vector<T> values(count);
    check(clEnqueueReadBuffer(queue(), buffer.get(), CL_TRUE, offset * sizeof(T), count * sizeof(T),
                              values.data(), 0, nullptr, nullptr),
          "read");
    return values;
}

std::string refusal_of(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return error.what();
    }
    return "it was not refused";
}

TEST(Typed, BlocksRowsAndColumnsAreViews) {
    const auto numbers = buffer_of(Floats{1, 2, 3, 4, 5, 6});
    const auto out = buffer_of(Floats(5));
    const Matrix<float> a(numbers.get(), 2, 3, Layout::row_major);
    gemm(queue(), 1, a.block(0, 1, 2, 2), a.block(0, 0, 2, 2).transposed(), 0,
         Matrix<float>(out.get(), 2, 2));
    dot(queue(), a.column(2), a.block(1, 0, 1, 2).row(0), Element<float>(out.get(), 4));
    EXPECT_THAT(read_back(out, 5), ElementsAre(8, 17, 23, 50, 42));
}

TEST(Typed, AnAdjointIsConjugated) {
    using Complex = std::complex<double>;
    const auto numbers = buffer_of(std::vector<Complex>{{1, 2}, {3, -1}});
    const auto out = buffer_of(std::vector<Complex>(1));
    gemv(queue(), Complex(0, 1), Matrix<Complex>(numbers.get(), 2, 1).adjoint(),
         Vector<Complex>(numbers.get(), 2), 0, Vector<Complex>(out.get(), 1));
    EXPECT_THAT(read_back<Complex>(out, 1), ElementsAre(Complex(0, 15)));
}

TEST(Typed, PlacesMayLieBeyondTwoToThe31) {
    constexpr Index far = (Index{1} << 31) + 5;
    if (ask<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, "") < 2 * far + 64)
        GTEST_SKIP() << "the device has no buffer of 4 GiB";
    const auto large = make_buffer(context(), 2 * far + 64);
    constexpr cl_half one = 0x3C00;
    constexpr cl_half two = 0x4000;
    constexpr cl_half four = 0x4400;
    const auto small = buffer_of(std::vector<cl_half>{one, two, 0, 0});
    const Vector<Half> x(small.get(), 2);
    copy(queue(), x, Vector<Half>(large.get(), 2, 1, far));
    EXPECT_THAT(read_back<cl_half>(large, 1, far + 1), ElementsAre(two));

    const Matrix<Half> wide(large.get(), 1, 2, Layout::column_major, 1, far);
    gemm(queue(), 1, wide.transposed(), wide, 0, Matrix<Half>(small.get(), 2, 2));
    EXPECT_THAT(read_back<cl_half>(small, 4), ElementsAre(one, two, two, four));
}

TEST(Submission, ARoutineOfManyStepsKeepsToItsEventsOnAnUnorderedQueue) {
    constexpr Index n = 400;
    const auto unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const auto ones = buffer_of(Floats(n * n, 1));
    const auto x = buffer_of(Floats(n));
    Floats sums(n);
    std::iota(sums.begin(), sums.end(), 1);

    const Owned<cl_event> start(clCreateUserEvent(context(), nullptr));
    cl_event gate = start.get();
    std::array<cl_event, 3> done{};
    check(clEnqueueWriteBuffer(unordered.get(), x.get(), CL_FALSE, 0, n * sizeof(float),
                               sums.data(), 1, &gate, done.data()),
          "write");
    const Vector<float> vector(x.get(), n);
    // One that has nothing to do still passes the order on.
    axpy({unordered.get(), {done.data(), 1}, &done[1]}, 0, vector, vector);
    trsv({unordered.get(), {&done[1], 1}, &done[2]},
         Matrix<float>(ones.get(), n, n).triangular(Triangle::lower), vector);
    EXPECT_NE(ask<cl_int>(clGetEventInfo, done[2], CL_EVENT_COMMAND_EXECUTION_STATUS, ""),
              CL_COMPLETE);
    clSetUserEventStatus(gate, CL_COMPLETE);
    ASSERT_EQ(clWaitForEvents(1, &done[2]), CL_SUCCESS);
    EXPECT_THAT(read_back(x, n), Each(1));
    for (cl_event event : done) clReleaseEvent(event);
}

TEST(Submission, ThreadsDoNotShareAWorkspace) {
    constexpr Index n = 50'000;
    constexpr Index rounds = 40;
    std::vector<std::jthread> threads;
    for (const float value : {1, 2, 3, 4}) {
        threads.emplace_back([value] {
            const auto own_queue = make_queue();
            const auto x = buffer_of(Floats(n, value));
            const auto sums = buffer_of(Floats(rounds));
            for (Index round = 0; round < rounds; ++round)
                sum(own_queue.get(), Vector<float>(x.get(), n), Element<float>(sums.get(), round));
            clFinish(own_queue.get());
            EXPECT_THAT(read_back(sums, rounds), Each(value * n));
        });
    }
}

TEST(Refusal, NamesTheRoutineAndArgumentAndWritesNothing) {
    const auto memory = buffer_of(Floats(12, 7));
    const Matrix<float> a(memory.get(), 3, 4);
    const Matrix<float> square(memory.get(), 3, 3);
    const Vector<float> x(memory.get(), 3);
    const auto with = [&](Index offset, Index leading) {
        return Matrix<float>(memory.get(), 3, 3, Layout::column_major, offset, leading);
    };
    EXPECT_EQ(refusal_of([&] { gemm(queue(), 1, a, a, 0, a); }),
              "gemm: b: it has 3 rows, and the other arguments need 4");
    EXPECT_EQ(refusal_of([&] { gemm(queue(), 1, square, square, 0, with(4, 3)); }),
              "gemm: c: its buffer has 12 elements, and it needs 13");
    EXPECT_EQ(refusal_of([&] { omatcopy(queue(), 1, with(0, 2), square); }),
              "omatcopy: a: its leading dimension is 2, and must be from 3 to 2^56");
    EXPECT_EQ(refusal_of([&] { omatcopy(queue(), 1, square, with(INT64_MAX, Index{1} << 56)); }),
              "omatcopy: b: its buffer has 12 elements, and it needs over 2^56");
    EXPECT_EQ(refusal_of([&] { scal(queue(), 2, Vector<float>(memory.get(), 3, 0, 0)); }),
              "scal: x: its increment is zero or too large");
    EXPECT_EQ(refusal_of([&] { scal(queue(), 2, Vector<float>(memory.get(), 3, -1)); }),
              "scal: x: it starts before its buffer");
    EXPECT_EQ(refusal_of([&] { copy(queue(), x, Vector<float>(nullptr, 3)); }),
              "copy: y: it is not a buffer of the queue's context");
    EXPECT_EQ(refusal_of([&] { trsv(queue(), square, x); }), "trsv: a: it must be triangular");
    const AxpyEntry batch[] = {{1, 0, 3}, {1, 0, 10}};
    EXPECT_EQ(refusal_of([&] { axpy_batched(queue(), x, x, batch); }),
              "axpy_batched: y: its buffer has 12 elements, and it needs 13");
    EXPECT_THAT(read_back(memory, 12), Each(7));
}

}  // namespace
}  // namespace yoke::blas::test
