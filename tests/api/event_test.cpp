// Events, user events, failures, callbacks and profiling.

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

constexpr size_t items = 8 * group_size;
constexpr size_t size = items * sizeof(cl_uint);
constexpr cl_int failure = -1234;

/// Calls `action` with the event's status when the event reaches `stage`.
void on_status(cl_event event, cl_int stage, std::function<void(cl_int)> action) {
    using Action = decltype(action);
    const auto call = [](cl_event, cl_int reached, void* data) {
        (*std::unique_ptr<Action>(static_cast<Action*>(data)))(reached);
    };
    check(clSetEventCallback(event, stage, call, new Action(std::move(action))));
}

/// Counts the calls of one callback.
class Calls {
public:
    Calls(cl_event event, cl_int stage) { check(clSetEventCallback(event, stage, note, this)); }

    int count() const { return count_; }
    /// Waits for the first call, and checks that no second one follows.
    cl_int only_status() const {
        EXPECT_TRUE(eventually([&] { return count_ > 0; }));
        let_stray_work_run();
        EXPECT_EQ(count_, 1);
        return status_;
    }

private:
    static void note(cl_event, cl_int reached, void* data) {
        static_cast<Calls*>(data)->status_ = reached;
        ++static_cast<Calls*>(data)->count_;
    }

    std::atomic<cl_int> status_ = CL_QUEUED;
    std::atomic<int> count_ = 0;
};

Info profile(cl_event event) {
    return Info{std::bind_front(clGetEventProfilingInfo, event)};
}

class Events : public testing::Test {
protected:
    using Enqueued = std::vector<std::pair<cl_command_type, Event>>;

    /// Enqueues one command of every type, each with the wait list.
    Enqueued one_of_each(cl_command_queue on, const WaitList& waits = {}) {
        Enqueued all;
        const auto enqueue = [&](cl_command_type type, auto function, auto... arguments) {
            check(function(on, arguments..., waits.count(), waits.data(),
                           all.emplace_back(type, Event{}).second.out()));
        };
        const cl_mem buffer = data;
        const Triple zero{}, shifted{64, 0, 0}, region{4, 2, 1};
        enqueue(CL_COMMAND_WRITE_BUFFER, clEnqueueWriteBuffer, buffer, CL_FALSE, 0, 8, &host[0]);
        enqueue(CL_COMMAND_READ_BUFFER, clEnqueueReadBuffer, buffer, CL_FALSE, 16, 8, &host[4]);
        enqueue(CL_COMMAND_COPY_BUFFER, clEnqueueCopyBuffer, buffer, buffer, 32, 40, 8);
        enqueue(CL_COMMAND_FILL_BUFFER, clEnqueueFillBuffer, buffer, &host[0], 4, 48, 8);
        enqueue(CL_COMMAND_WRITE_BUFFER_RECT, clEnqueueWriteBufferRect, buffer, CL_FALSE,
                zero.data(), zero.data(), region.data(), 0, 0, 0, 0, &host[0]);
        enqueue(CL_COMMAND_READ_BUFFER_RECT, clEnqueueReadBufferRect, buffer, CL_FALSE, zero.data(),
                zero.data(), region.data(), 0, 0, 0, 0, &host[8]);
        enqueue(CL_COMMAND_COPY_BUFFER_RECT, clEnqueueCopyBufferRect, buffer, buffer, zero.data(),
                shifted.data(), region.data(), 0, 0, 0, 0);
        enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS, clEnqueueMigrateMemObjects, 1, &buffer, 0);
        enqueue(CL_COMMAND_NDRANGE_KERNEL, clEnqueueNDRangeKernel, add_one.get(), 1, nullptr,
                &items, &group_size);
        void* mapped = nullptr;
        enqueue(CL_COMMAND_MAP_BUFFER, [&](auto, cl_uint count, auto list, cl_event* event) {
            cl_int code = CL_SUCCESS;
            mapped = clEnqueueMapBuffer(on, buffer, CL_FALSE, CL_MAP_READ, 0, 8, count, list, event,
                                        &code);
            return code;
        });
        enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, clEnqueueUnmapMemObject, buffer, mapped);
        enqueue(CL_COMMAND_MARKER, clEnqueueMarkerWithWaitList);
        enqueue(CL_COMMAND_BARRIER, clEnqueueBarrierWithWaitList);
        return all;
    }

    Words host = Words(items, 999);
    Queue queue = make_queue();
    Buffer data = buffer_of(sequence(items));
    Kernel add_one = kernel_with("add", data, cl_uint{1});
    Event gate = make_user_event();
};

TEST_F(Events, AnswerEveryQueryForEveryCommand) {
    const Enqueued all = one_of_each(queue);
    check(clFinish(queue));
    for (const auto& [type, event] : all) {
        const Info about = info(event);
        EXPECT_EQ(about.get<cl_command_type>(CL_EVENT_COMMAND_TYPE), type);
        EXPECT_EQ(about.get<cl_command_queue>(CL_EVENT_COMMAND_QUEUE), queue.get());
        EXPECT_EQ(about.get<cl_context>(CL_EVENT_CONTEXT), context());
        EXPECT_EQ(status(event), CL_COMPLETE);
        EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
    }
}

TEST_F(Events, CompleteWhenPolledWithoutAFlush) {
    const Event computed = launch(queue, add_one, items);
    EXPECT_TRUE(eventually([&] { return status(computed) == CL_COMPLETE; }));
    Event written;
    check(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, size, host.data(), 0, nullptr,
                               written.out()));
    EXPECT_TRUE(eventually([&] { return status(written) == CL_COMPLETE; }));
}

TEST_F(Events, CompleteInQueueOrder) {
    const Enqueued all = one_of_each(queue);
    wait(all.back().second);
    for (const auto& [type, event] : all) EXPECT_EQ(status(event), CL_COMPLETE) << std::hex << type;
}

TEST_F(Events, BadWaitListsAreRefused) {
    const auto write_after = [&](cl_uint count, const cl_event* list) {
        return clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, size, host.data(), count, list,
                                    nullptr);
    };
    const cl_event null = nullptr;
    EXPECT_EQ(write_after(1, nullptr), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_EQ(write_after(0, gate.list()), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_EQ(write_after(1, &null), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_EQ(clWaitForEvents(0, gate.list()), CL_INVALID_VALUE);
    EXPECT_EQ(contents(queue, data), sequence(items));
}

using UserEvents = Events;

TEST_F(UserEvents, StartSubmittedAndAreSetOnlyOnce) {
    EXPECT_EQ(status(gate), CL_SUBMITTED);
    EXPECT_EQ(info(gate).get<cl_command_type>(CL_EVENT_COMMAND_TYPE), CL_COMMAND_USER);
    EXPECT_EQ(info(gate).get<cl_command_queue>(CL_EVENT_COMMAND_QUEUE), nullptr);
    EXPECT_EQ(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
    complete(gate);
    EXPECT_EQ(clSetUserEventStatus(gate, failure), CL_INVALID_OPERATION);
    EXPECT_EQ(status(gate), CL_COMPLETE);
    EXPECT_EQ(clSetUserEventStatus(marker(queue), CL_COMPLETE), CL_INVALID_EVENT);
}

TEST_F(UserEvents, ReleaseABlockingCallFromAnotherThread) {
    const std::jthread opener([&] {
        let_stray_work_run();
        complete(gate);
    });
    launch(queue, add_one, items, {gate});
    EXPECT_EQ(contents(queue, data), sequence(items, 1));
}

TEST_F(UserEvents, FailureStopsEveryKindOfCommandAndChangesNothing) {
    const Enqueued all = one_of_each(queue, {gate});
    check(clSetUserEventStatus(gate, failure));
    EXPECT_EQ(status(gate), failure);
    for (const auto& [type, event] : all) {
        EXPECT_EQ(clWaitForEvents(1, event.list()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        EXPECT_LT(status(event), 0) << std::hex << type;
    }
    EXPECT_EQ(host, Words(items, 999));
    EXPECT_EQ(contents(make_queue(), data), sequence(items));
}

TEST_F(UserEvents, FailureTravelsAlongDependentsAcrossQueues) {
    const Queue other = make_queue();
    const Event first = launch(queue, add_one, items, {gate});
    const Event second = fill(other, data, 5, {first});
    check(clSetUserEventStatus(gate, failure));
    EXPECT_EQ(clWaitForEvents(1, second.list()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(contents(make_queue(), data), sequence(items));
}

TEST_F(UserEvents, BlockingCallsReportAFailedWait) {
    check(clSetUserEventStatus(gate, failure));
    EXPECT_EQ(
        clEnqueueReadBuffer(queue, data, CL_TRUE, 0, size, host.data(), 1, gate.list(), nullptr),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(
        clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, size, host.data(), 1, gate.list(), nullptr),
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(error_of(clEnqueueMapBuffer, queue, data, CL_TRUE, CL_MAP_READ, 0, size, 1,
                       gate.list(), nullptr),
              CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(info(data).get<cl_uint>(CL_MEM_MAP_COUNT), 0);
    EXPECT_EQ(host, Words(items, 999));
    EXPECT_EQ(contents(make_queue(), data), sequence(items));
}

using Callbacks = Events;

TEST_F(Callbacks, FireOnceForEachStageAndNotEarly) {
    const Event event = launch(queue, add_one, items, {gate});
    const Calls submitted(event, CL_SUBMITTED), running(event, CL_RUNNING);
    const Calls completed(event, CL_COMPLETE), also_completed(event, CL_COMPLETE);
    check(clFlush(queue));
    let_stray_work_run();
    EXPECT_EQ(running.count() + completed.count(), 0);
    complete(gate);
    EXPECT_EQ(submitted.only_status(), CL_SUBMITTED);
    EXPECT_EQ(running.only_status(), CL_RUNNING);
    EXPECT_EQ(completed.only_status(), CL_COMPLETE);
    EXPECT_EQ(also_completed.only_status(), CL_COMPLETE);
}

TEST_F(Callbacks, FireWithNobodyWaitingAndWhenSetLate) {
    const Event event = launch(queue, add_one, items);
    check(clFlush(queue));
    EXPECT_EQ(Calls(event, CL_COMPLETE).only_status(), CL_COMPLETE);
    EXPECT_EQ(Calls(event, CL_COMPLETE).only_status(), CL_COMPLETE);
}

TEST_F(Callbacks, FireOnceOnFailure) {
    const Event event = launch(queue, add_one, items, {gate});
    const Calls of_gate(gate, CL_COMPLETE), running(event, CL_RUNNING), ended(event, CL_COMPLETE);
    check(clSetUserEventStatus(gate, failure));
    EXPECT_EQ(of_gate.only_status(), failure);
    EXPECT_LT(running.only_status(), 0);
    EXPECT_LT(ended.only_status(), 0);
}

TEST_F(Callbacks, NeedAFunctionAndAKnownStage) {
    EXPECT_EQ(clSetEventCallback(gate, CL_COMPLETE, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clSetEventCallback(
                  gate, CL_QUEUED, [](cl_event, cl_int, void*) {}, nullptr),
              CL_INVALID_VALUE);
}

TEST_F(Callbacks, MayReleaseTheirEventAndCompleteAUserEvent) {
    cl_event owned = nullptr;
    check(clEnqueueNDRangeKernel(queue, add_one, 1, nullptr, &items, &group_size, 0, nullptr,
                                 &owned));
    launch(queue, add_one, items, {gate});
    on_status(owned, CL_COMPLETE, [owned, next = gate.get()](cl_int) {
        EXPECT_EQ(clReleaseEvent(owned), CL_SUCCESS);
        complete(next);
    });
    EXPECT_EQ(contents(queue, data), sequence(items, 2));
}

TEST_F(Callbacks, MayEnqueueMoreWork) {
    constexpr cl_uint rounds = 10;
    const auto launch_chain = [this](auto self, cl_uint left) -> void {
        if (left == 0) return complete(gate);
        const Event event = launch(queue, add_one, items);
        check(clFlush(queue));
        on_status(event, CL_COMPLETE, [=](cl_int) { self(self, left - 1); });
    };
    launch_chain(launch_chain, rounds);
    wait(gate);
    EXPECT_EQ(contents(queue, data), sequence(items, rounds));
}

TEST_F(Callbacks, SeeTheBytesOfACompletedRead) {
    launch(queue, add_one, items);
    Event read;
    check(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, size, host.data(), 0, nullptr, read.out()));
    on_status(read, CL_COMPLETE, [this](cl_int) {
        EXPECT_EQ(host, sequence(items, 1));
        complete(gate);
    });
    check(clFlush(queue));
    wait(gate);
}

using Profiling = Events;

TEST_F(Profiling, StampsRiseWithinAndBetweenCommands) {
    const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
    const Enqueued all = one_of_each(timed);
    check(clFinish(timed));
    cl_ulong previous_end = 0;
    for (const auto& [type, event] : all) {
        SCOPED_TRACE(testing::Message() << "command 0x" << std::hex << type);
        std::vector<cl_ulong> stamps;
        for (const cl_uint name :
             {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START,
              CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_COMPLETE}) {
            stamps.push_back(profile(event).get<cl_ulong>(name));
        }
        EXPECT_GT(stamps[0], 0);
        EXPECT_TRUE(std::ranges::is_sorted(stamps)) << testing::PrintToString(stamps);
        EXPECT_GE(stamps[2], std::exchange(previous_end, stamps[3]));
        EXPECT_EQ(profile(event).error(unknown_name), CL_INVALID_VALUE);
    }
}

TEST_F(Profiling, BusyKernelEndsAfterItStarts) {
    const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
    const Event event = launch(timed, kernel_with("churn", data, cl_uint{10000}), items);
    wait(event);
    EXPECT_GT(profile(event).get<cl_ulong>(CL_PROFILING_COMMAND_END),
              profile(event).get<cl_ulong>(CL_PROFILING_COMMAND_START));
}

TEST_F(Profiling, NeedsACompleteCommandOfAProfilingQueue) {
    const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
    const Event held = marker(timed, {gate});
    EXPECT_EQ(profile(held).error(CL_PROFILING_COMMAND_QUEUED), CL_PROFILING_INFO_NOT_AVAILABLE);
    complete(gate);
    EXPECT_EQ(profile(gate).error(CL_PROFILING_COMMAND_END), CL_PROFILING_INFO_NOT_AVAILABLE);
    const Event untimed = marker(queue, {held});
    wait(untimed);
    EXPECT_EQ(profile(untimed).error(CL_PROFILING_COMMAND_END), CL_PROFILING_INFO_NOT_AVAILABLE);
}

}  // namespace
}  // namespace yoke::api_test
