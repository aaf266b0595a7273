// Handles, reference counts, threads, and the end of objects and of the process.

#include <sys/wait.h>
#include <unistd.h>

#include <mutex>

#include "tests/api/fresh_process.hpp"
#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

using testing::ElementsAre;

constexpr size_t items = 8 * group_size;
constexpr size_t size = items * sizeof(cl_uint);

/// The order in which destructor callbacks ran.
class Farewells {
public:
    template <int number, class Raw>
    static void note(Raw, void* data) {
        auto& self = *static_cast<Farewells*>(data);
        const std::lock_guard lock(self.mutex_);
        self.numbers_.push_back(number);
    }
    std::vector<int> now() {
        const std::lock_guard lock(mutex_);
        return numbers_;
    }
    std::vector<int> once_there_are(size_t count) {
        eventually([&] { return now().size() >= count; });
        return now();
    }

private:
    std::mutex mutex_;
    std::vector<int> numbers_;
};

class Lifetime : public testing::Test {
protected:
    Queue queue = make_queue();
    Buffer data = buffer_of(sequence(items));
    Kernel add_one = kernel_with("add", data, cl_uint{1});
};

template <class Raw>
void expect_counted(const Handle<Raw>& object, cl_int (*retain)(Raw), cl_uint count_name) {
    EXPECT_EQ(info(object).template get<cl_uint>(count_name), 1);
    check(retain(object));
    Handle<Raw> second{object.get()};
    EXPECT_EQ(info(object).template get<cl_uint>(count_name), 2);
    second.reset();
    EXPECT_EQ(info(object).template get<cl_uint>(count_name), 1);
}

TEST_F(Lifetime, ReferenceCountsFollowRetainAndRelease) {
    expect_counted(make_context(), clRetainContext, CL_CONTEXT_REFERENCE_COUNT);
    expect_counted(make_queue(), clRetainCommandQueue, CL_QUEUE_REFERENCE_COUNT);
    expect_counted(make_buffer(4), clRetainMemObject, CL_MEM_REFERENCE_COUNT);
    expect_counted(make_program(" "), clRetainProgram, CL_PROGRAM_REFERENCE_COUNT);
    expect_counted(kernel_with("add"), clRetainKernel, CL_KERNEL_REFERENCE_COUNT);
    expect_counted(make_user_event(), clRetainEvent, CL_EVENT_REFERENCE_COUNT);
}

TEST_F(Lifetime, HeldWorkSurvivesTheReleaseOfAllItUses) {
    Words result(items);
    const Event gate = make_user_event();
    launch(queue, add_one, items, {gate});
    Event read;
    check(
        clEnqueueReadBuffer(queue, data, CL_FALSE, 0, size, result.data(), 0, nullptr, read.out()));
    add_one.reset();
    data.reset();
    queue.reset();
    complete(gate);
    wait(read);
    EXPECT_EQ(result, sequence(items, 1));
}

TEST_F(Lifetime, RunningWorkSurvivesTheReleaseOfItsInputs) {
    const Buffer reference = buffer_of(sequence(items));
    launch(queue, kernel_with("churn", reference, cl_uint{20000}), items);
    const Words expected = contents(queue, reference);

    const Buffer result = make_buffer(size);
    launch(queue, kernel_with("churn", data, cl_uint{20000}), items);
    launch(queue, kernel_with("combine", result, result, data), items);
    check(clFlush(queue));
    add_one.reset();
    data.reset();
    // New buffers would take over memory that was given up too early.
    const Queue other = make_queue();
    for (int i = 0; i < 4; ++i) wait(fill(other, make_buffer(size), 0xBAD));
    EXPECT_EQ(contents(queue, result), expected);
}

TEST_F(Lifetime, ObjectsLeadBackToOwnersThatWereReleased) {
    const Kernel kernel = create(clCreateKernel, build("kernel void a() {}"), "a");
    const auto program = info(kernel).get<cl_program>(CL_KERNEL_PROGRAM);
    EXPECT_EQ(info(program).text(CL_PROGRAM_KERNEL_NAMES), "a");

    const Queue orphan = make_queue(0, make_context());
    const auto owner = info(orphan).get<cl_context>(CL_QUEUE_CONTEXT);
    check(clRetainContext(owner));
    const Context again{owner};
    const Buffer buffer = create(clCreateBuffer, again, 0, size, nullptr);
    fill(orphan, buffer, 3);
    EXPECT_EQ(contents(orphan, buffer), Words(items, 3));
}

TEST_F(Lifetime, BufferDestructorsRunInReverseAfterItsLastCommand) {
    Farewells farewells;
    Buffer buffer = make_buffer(size);
    check(clSetMemObjectDestructorCallback(buffer, Farewells::note<1>, &farewells));
    check(clSetMemObjectDestructorCallback(buffer, Farewells::note<2>, &farewells));
    EXPECT_EQ(clSetMemObjectDestructorCallback(buffer, nullptr, nullptr), CL_INVALID_VALUE);
    const Event gate = make_user_event();
    // Holding the command's event must not keep the buffer.
    const Event done = launch(queue, kernel_with("add", buffer, cl_uint{1}), items, {gate});
    buffer.reset();
    let_stray_work_run();
    EXPECT_THAT(farewells.now(), ElementsAre());
    complete(gate);
    check(clFinish(queue));
    EXPECT_THAT(farewells.once_there_are(2), ElementsAre(2, 1));
}

TEST_F(Lifetime, BufferReleasedInFlightIsDestroyedWithNobodyWaiting) {
    Farewells farewells;
    Words host(items);
    Buffer buffer = make_buffer(size, CL_MEM_USE_HOST_PTR, host.data());
    check(clSetMemObjectDestructorCallback(buffer, Farewells::note<1>, &farewells));
    launch(queue, kernel_with("churn", buffer, cl_uint{20000}), items);
    buffer.reset();
    check(clFlush(queue));
    EXPECT_THAT(farewells.once_there_are(1), ElementsAre(1));
    check(clFinish(queue));
}

TEST_F(Lifetime, ContextEndsAfterItsBuffersAndThoseAfterTheirSubBuffers) {
    Farewells farewells;
    Context owner = make_context();
    Buffer parent = create(clCreateBuffer, owner, 0, size, nullptr);
    Buffer part = make_sub_buffer(parent, 0, 4);
    check(clSetContextDestructorCallback(owner, Farewells::note<4>, &farewells));
    check(clSetContextDestructorCallback(owner, Farewells::note<3>, &farewells));
    EXPECT_EQ(clSetContextDestructorCallback(owner, nullptr, nullptr), CL_INVALID_VALUE);
    check(clSetMemObjectDestructorCallback(parent, Farewells::note<2>, &farewells));
    check(clSetMemObjectDestructorCallback(part, Farewells::note<1>, &farewells));
    owner.reset();
    parent.reset();
    EXPECT_THAT(farewells.now(), ElementsAre());
    part.reset();
    EXPECT_THAT(farewells.once_there_are(4), ElementsAre(1, 2, 3, 4));
}

class Handles : public Lifetime {
protected:
    /// None of these is a call's first handle, which the loader would follow itself.
    void expect_refused(void* bad) {
        const auto buffer = static_cast<cl_mem>(bad);
        const auto event = static_cast<cl_event>(bad);
        EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, data, 0, 0, 4, 0, nullptr, nullptr),
                  CL_INVALID_MEM_OBJECT);
        EXPECT_EQ(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, nullptr),
                  CL_INVALID_MEM_OBJECT);
        EXPECT_EQ(clSetKernelArg(add_one, 0, sizeof buffer, &buffer), CL_INVALID_MEM_OBJECT);
        EXPECT_EQ(clEnqueueTask(queue, static_cast<cl_kernel>(bad), 0, nullptr, nullptr),
                  CL_INVALID_KERNEL);
        EXPECT_EQ(clEnqueueTask(queue, add_one, 1, &event, nullptr), CL_INVALID_EVENT_WAIT_LIST);
        EXPECT_EQ(error_of(clCreateCommandQueue, context(), static_cast<cl_device_id>(bad), 0),
                  CL_INVALID_DEVICE);
    }
    void TearDown() override { EXPECT_EQ(contents(queue, data), sequence(items)); }
};

TEST_F(Handles, StartWithTheTableThatLoadersCallThrough) {
    const auto table_of = [](const void* handle) { return *static_cast<void* const*>(handle); };
    const Queue own = make_queue();
    for (const void* table :
         {table_of(device()), table_of(context()), table_of(own), table_of(make_buffer(4)),
          table_of(shared_program()), table_of(kernel_with("add")), table_of(marker(own))}) {
        EXPECT_EQ(table, table_of(platform()));
    }
}

TEST_F(Handles, ThatWereNeverObjectsAreRefused) {
    std::array<cl_ulong, 32> zeros{};
    expect_refused(zeros.data());
    expect_refused(reinterpret_cast<void*>(0x10));
}

TEST_F(Handles, ThatWereReleasedAreRefused) {
    const cl_mem buffer = make_buffer(size);
    expect_refused(buffer);
    const cl_kernel kernel = kernel_with("add", data, cl_uint{1});
    expect_refused(kernel);
    const cl_event event = make_user_event();
    expect_refused(event);
}

TEST_F(Handles, OfAnotherTypeAreRefused) {
    expect_refused(queue.get());
    void* wrong = platform();
    EXPECT_EQ(clRetainDevice(static_cast<cl_device_id>(wrong)), CL_INVALID_DEVICE);
    wrong = add_one.get();
    EXPECT_EQ(clReleaseContext(static_cast<cl_context>(wrong)), CL_INVALID_CONTEXT);
    EXPECT_EQ(clFinish(static_cast<cl_command_queue>(wrong)), CL_INVALID_COMMAND_QUEUE);
    EXPECT_EQ(clReleaseMemObject(static_cast<cl_mem>(wrong)), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clReleaseProgram(static_cast<cl_program>(wrong)), CL_INVALID_PROGRAM);
    EXPECT_EQ(clReleaseEvent(static_cast<cl_event>(wrong)), CL_INVALID_EVENT);
    EXPECT_EQ(clReleaseSampler(static_cast<cl_sampler>(wrong)), CL_INVALID_SAMPLER);
    wrong = data.get();
    EXPECT_EQ(clReleaseKernel(static_cast<cl_kernel>(wrong)), CL_INVALID_KERNEL);
}

TEST_F(Handles, OfAnotherContextAreRefused) {
    const Context other = make_context();
    const Queue foreign_queue = make_queue(0, other);
    const Buffer foreign_buffer = create(clCreateBuffer, other, 0, size, nullptr);
    const Event foreign_event = marker(foreign_queue);
    EXPECT_EQ(clEnqueueCopyBuffer(queue, foreign_buffer, data, 0, 0, size, 0, nullptr, nullptr),
              CL_INVALID_CONTEXT);
    EXPECT_EQ(clEnqueueTask(foreign_queue, add_one, 0, nullptr, nullptr), CL_INVALID_CONTEXT);
    EXPECT_EQ(clEnqueueTask(queue, add_one, 1, foreign_event.list(), nullptr), CL_INVALID_CONTEXT);
    const Event own_event = marker(queue);
    const cl_event mixed[] = {own_event, foreign_event};
    EXPECT_EQ(clWaitForEvents(2, mixed), CL_INVALID_CONTEXT);
}

void on_four_threads(const std::function<void(cl_uint)>& work) {
    std::vector<std::jthread> threads;
    for (cl_uint number = 0; number < 4; ++number) {
        threads.emplace_back([&, number] { EXPECT_NO_THROW(work(number)); });
    }
}

using Threads = Lifetime;

TEST_F(Threads, WithTheirOwnQueuesReadOneBuffer) {
    launch(queue, add_one, items);
    check(clFinish(queue));
    on_four_threads([&](cl_uint number) {
        const Queue own = make_queue();
        for (cl_uint round = 0; round < 25; ++round) {
            const Buffer out = buffer_of(Words(items, number + round));
            launch(own, kernel_with("combine", out, data, out), items);
            ASSERT_EQ(contents(own, out), sequence(items, 3 + number + round, 3));
        }
    });
}

TEST_F(Threads, OnOneQueueLoseNoCommand) {
    on_four_threads([&](cl_uint) {
        const Kernel own = kernel_with("add", data, cl_uint{1});
        for (int round = 0; round < 50; ++round) {
            const Event event = launch(queue, own, items);
            if (round % 7 == 0) wait(event);
            if (round % 11 == 0) check(clFinish(queue));
        }
    });
    EXPECT_EQ(contents(queue, data), sequence(items, 200));
}

TEST_F(Threads, BuildAndRunOneSourceAtOnce) {
    on_four_threads([](cl_uint number) {
        const Program program = build("kernel void set(global uint* p, uint v) { *p = v; }");
        const Kernel kernel = create(clCreateKernel, program, "set");
        const Queue own = make_queue();
        const Buffer out = make_buffer(sizeof(cl_uint));
        set_arguments(kernel, out, number + 1);
        check(clEnqueueTask(own, kernel, 0, nullptr, nullptr));
        EXPECT_THAT(contents(own, out), ElementsAre(number + 1));
    });
}

TEST(Process, ExitsCleanlyWithWorkInFlightAndHeld) {
    run_in_fresh_process([] {
        static const Queue queue = make_queue();
        static const Buffer data = make_buffer(size);
        static const Kernel kernel = kernel_with("churn", data, cl_uint{100000});
        static const Event never = make_user_event();
        // Drivers that compile on a launch's first run do not survive an exit in the middle of it.
        wait(launch(queue, kernel, items));
        for (int i = 0; i < 4; ++i) launch(queue, kernel, items);
        launch(queue, kernel, items, {never});
        check(clFlush(queue));
    });
}

TEST(Process, ExitsCleanlyWhileADriverCompilesIfAnotherThreadMadeTheContext) {
    run_in_fresh_process([] {
        std::thread(context).join();
        // No cache has this source.
        const std::string unique = std::to_string(std::random_device{}());
        static const Program program =
            build("kernel void k(global uint* o) { *o = " + unique + "u; }");
        static const Kernel kernel = create(clCreateKernel, program, "k");
        static const Queue queue = make_queue();
        static const Buffer data = make_buffer(size);
        set_arguments(kernel, data);
        launch(queue, kernel, items);
        check(clFlush(queue));
    });
}

TEST(Process, ForkedChildGetsAnErrorInsteadOfHanging) {
    const Queue queue = make_queue();
    const Buffer data = make_buffer(size);
    const Kernel kernel = kernel_with("add", data, cl_uint{1});
    wait(launch(queue, kernel, items));
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        const bool failed = clEnqueueTask(queue, kernel, 0, nullptr, nullptr) != CL_SUCCESS ||
                            clFinish(queue) != CL_SUCCESS;
        _exit(failed ? 0 : 1);
    }
    int wait_status = -1;
    waitpid(child, &wait_status, 0);
    EXPECT_EQ(wait_status, 0);
    EXPECT_EQ(contents(queue, data), Words(items, 1));
}

}  // namespace
}  // namespace yoke::api_test
