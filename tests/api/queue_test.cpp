// Command queues, and the order in which their commands run.

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

constexpr size_t items = 8 * group_size;
constexpr size_t size = items * sizeof(cl_uint);

using Properties = std::vector<cl_queue_properties>;

class Queues : public testing::Test {
protected:
    Event add(cl_command_queue queue, cl_uint amount, const WaitList& waits = {}) {
        return launch(queue, kernel_with("add", data, amount), items, waits);
    }
    static void expect_held(cl_command_queue queue, cl_event event) {
        check(clFlush(queue));
        let_stray_work_run();
        EXPECT_GT(status(event), CL_RUNNING);
    }

    Queue in_order = make_queue();
    Queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    Buffer data = buffer_of(Words(items, 0));
    Event gate = make_user_event();
};

TEST_F(Queues, AnswerEveryQuery) {
    const Properties properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const Queue queue =
        create(clCreateCommandQueueWithProperties, context(), device(), properties.data());
    const Info about = info(queue);
    EXPECT_EQ(about.get<cl_context>(CL_QUEUE_CONTEXT), context());
    EXPECT_EQ(about.get<cl_device_id>(CL_QUEUE_DEVICE), device());
    EXPECT_EQ(about.get<cl_bitfield>(CL_QUEUE_PROPERTIES), CL_QUEUE_PROFILING_ENABLE);
    EXPECT_EQ(about.list<cl_queue_properties>(CL_QUEUE_PROPERTIES_ARRAY), properties);
    EXPECT_EQ(about.get<cl_command_queue>(CL_QUEUE_DEVICE_DEFAULT), nullptr);
    EXPECT_EQ(about.error(CL_QUEUE_SIZE), CL_INVALID_COMMAND_QUEUE);
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
    EXPECT_THAT(info(unordered).bytes(CL_QUEUE_PROPERTIES_ARRAY), testing::IsEmpty());
}

TEST_F(Queues, ChangeTheirPropertiesAsInVersionOne) {
    constexpr cl_command_queue_properties both =
        CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    const Queue changing = make_queue();
    const Buffer words = make_buffer(64);
    const Event before = fill(changing, words, 1);
    cl_command_queue_properties old = both;
    check(clSetCommandQueueProperty(changing, both, CL_TRUE, &old));
    EXPECT_EQ(old, 0);
    EXPECT_EQ(status(before), CL_COMPLETE);
    const Event during = fill(changing, words, 2);
    check(clSetCommandQueueProperty(changing, both, CL_FALSE, &old));
    EXPECT_EQ(old, both);
    EXPECT_EQ(contents(changing, words), Words(16, 2));

    cl_ulong end = 0, device_ns = 0, host_ns = 0;
    EXPECT_EQ(clGetEventProfilingInfo(before, CL_PROFILING_COMMAND_END, 8, &end, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
    check(clGetEventProfilingInfo(during, CL_PROFILING_COMMAND_QUEUED, 8, &end, nullptr));
    check(clGetDeviceAndHostTimer(device(), &device_ns, &host_ns));
    EXPECT_GT(device_ns, end);
    EXPECT_EQ(device_ns, host_ns);
    EXPECT_EQ(clSetCommandQueueProperty(changing, 1 << 20, CL_TRUE, nullptr), CL_INVALID_VALUE);
}

TEST_F(Queues, KeepAProgramThatNeverWaitsFromRunningFarAhead) {
    const Queue own = make_queue();
    const Buffer words = make_buffer(group_size * sizeof(cl_uint));
    wait(launch(own, kernel_with("churn", words, cl_uint{1}), group_size));
    const Event first = launch(own, kernel_with("churn", words, cl_uint{5'000'000}), group_size);
    for (int i = 0; i < 3 * 2048; ++i) check(clEnqueueBarrier(own));
    EXPECT_EQ(status(first), CL_COMPLETE);
    check(clFinish(own));
}

TEST_F(Queues, RefuseBadProperties) {
    const auto with = [](const Properties& properties) {
        return error_of(clCreateCommandQueueWithProperties, context(), device(), properties.data());
    };
    EXPECT_EQ(with({unknown_name, 1, 0}), CL_INVALID_VALUE);
    EXPECT_EQ(with({CL_QUEUE_PROPERTIES, 1 << 20, 0}), CL_INVALID_VALUE);
    EXPECT_EQ(error_of(clCreateCommandQueue, context(), device(), 1 << 20), CL_INVALID_VALUE);
}

TEST_F(Queues, InOrderCommandsWaitEvenForUnrelatedOnes) {
    add(in_order, 1, {gate});
    const Event unrelated = fill(in_order, make_buffer(size), 1);
    expect_held(in_order, unrelated);
    complete(gate);
    wait(unrelated);
    EXPECT_EQ(contents(unordered, data), Words(items, 1));
}

TEST_F(Queues, OutOfOrderCommandsPassAHeldOne) {
    const Event held = add(unordered, 1, {gate});
    wait(fill(unordered, data, 10));
    expect_held(unordered, held);
    complete(gate);
    check(clFinish(unordered));
    EXPECT_EQ(contents(unordered, data), Words(items, 11));
}

TEST_F(Queues, HeldCommandDoesNotBlockAnotherQueueOnTheSameBuffer) {
    const Queue other = make_queue();
    const Event held = add(in_order, 1, {gate});
    check(clFlush(in_order));
    fill(other, data, 10);
    add(other, 100);
    EXPECT_EQ(contents(other, data), Words(items, 110));
    EXPECT_GT(status(held), CL_RUNNING);
    complete(gate);
    EXPECT_EQ(contents(in_order, data), Words(items, 111));
}

TEST_F(Queues, HeldWriteReadsItsSourceOnlyOnceReleased) {
    Words source(items, 1);
    check(clEnqueueWriteBuffer(in_order, data, CL_FALSE, 0, size, source.data(), 1, gate.list(),
                               nullptr));
    check(clFlush(in_order));
    std::ranges::fill(source, 2);
    complete(gate);
    EXPECT_EQ(contents(in_order, data), Words(items, 2));
}

TEST_F(Queues, WriteSeesWhatAnEarlierReadPutInItsSource) {
    const Buffer copy = make_buffer(size);
    Words relay(items);
    add(in_order, 7);
    check(
        clEnqueueReadBuffer(in_order, data, CL_FALSE, 0, size, relay.data(), 0, nullptr, nullptr));
    check(
        clEnqueueWriteBuffer(in_order, copy, CL_FALSE, 0, size, relay.data(), 0, nullptr, nullptr));
    EXPECT_EQ(contents(in_order, copy), Words(items, 7));
}

TEST_F(Queues, ReadDoesNotOverwriteTheSourceOfAnEarlierWrite) {
    const Buffer copy = make_buffer(size);
    Words relay(items, 7);
    check(
        clEnqueueWriteBuffer(in_order, copy, CL_FALSE, 0, size, relay.data(), 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(in_order, data, CL_TRUE, 0, size, relay.data(), 0, nullptr, nullptr));
    EXPECT_EQ(contents(in_order, copy), Words(items, 7));
}

TEST_F(Queues, MarkerWaitsForEarlierCommandsButHoldsNoLaterOnes) {
    add(unordered, 1, {gate});
    const Event after_all = marker(unordered);
    const Event filled = fill(unordered, data, 10);
    wait(marker(unordered, {filled}));
    expect_held(unordered, after_all);
    complete(gate);
    wait(after_all);
    EXPECT_EQ(contents(in_order, data), Words(items, 11));
}

TEST_F(Queues, BarrierSeparatesEarlierCommandsFromLaterOnes) {
    fill(unordered, data, 10, {gate});
    check(clEnqueueBarrierWithWaitList(unordered, 0, nullptr, nullptr));
    const Event later = add(unordered, 1);
    expect_held(unordered, later);
    complete(gate);
    wait(later);
    EXPECT_EQ(contents(in_order, data), Words(items, 11));
}

TEST_F(Queues, BarrierWithAListHoldsLaterCommandsForThatList) {
    check(clEnqueueBarrierWithWaitList(unordered, 1, gate.list(), nullptr));
    const Event later = add(unordered, 1);
    expect_held(unordered, later);
    complete(gate);
    wait(later);
}

TEST_F(Queues, VersionOneMarkersAndBarriersStillWork) {
    check(clEnqueueWaitForEvents(unordered, 1, gate.list()));
    fill(unordered, data, 10);
    check(clEnqueueBarrier(unordered));
    add(unordered, 1);
    Event end;
    check(clEnqueueMarker(unordered, end.out()));
    EXPECT_EQ(clEnqueueMarker(unordered, nullptr), CL_INVALID_VALUE);
    expect_held(unordered, end);
    complete(gate);
    wait(end);
    EXPECT_EQ(contents(in_order, data), Words(items, 11));
}

TEST_F(Queues, EventsOrderCommandsAcrossUnflushedQueues) {
    Event last = fill(in_order, data, 0);
    for (int i = 0; i < 20; ++i) last = add(i % 2 ? in_order : unordered, 1, {last});
    EXPECT_EQ(contents(in_order, data), Words(items, 20));
}

TEST_F(Queues, LongChainBehindAUserEventRunsToItsEnd) {
    constexpr cl_uint length = 20000;
    marker(in_order, {gate});
    for (cl_uint i = 0; i < length; ++i) marker(in_order);
    add(in_order, 1);
    complete(gate);
    EXPECT_EQ(contents(in_order, data), Words(items, 1));
}

}  // namespace
}  // namespace yoke::api_test
