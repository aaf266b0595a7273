// Eight threads use one context at random. Each follows its own buffers in a model on the host, and
// all share queues, programs, inputs, events and one parent buffer, which any of them may replace.
// API_TESTS_STRESS_SECONDS=N runs for that long instead of for a fixed number of steps.

#include <chrono>
#include <mutex>

#include "tests/api/image_support.hpp"
#include "tests/api/programs.hpp"

namespace yoke::api_test {
namespace {

constexpr size_t thread_count = 8;
constexpr size_t side = 64;  ///< Of an image, whose pixels are words.
constexpr size_t items = side * side;
constexpr size_t size_bytes = items * sizeof(cl_uint);
constexpr int short_run_steps = 150;

/// An object that any thread may take a reference to, or replace.
template <class Raw, cl_int (*retain)(Raw)>
class Slot {
public:
    /// The object, and the number that it was put with.
    std::pair<Handle<Raw>, cl_uint> take() {
        const std::scoped_lock lock(mutex_);
        if (held_) check(retain(held_));
        return {Handle{held_.get()}, number_};
    }

    void put(Handle<Raw> object, cl_uint number = 0) {
        const std::scoped_lock lock(mutex_);
        std::swap(held_, object);
        number_ = number;
    }

private:
    std::mutex mutex_;
    Handle<Raw> held_;
    cl_uint number_ = 0;
};

/// Counts what callbacks owe. It uses a lock, since sanitizers do not see this program's atomics.
class Debts {
public:
    void change(int by) {
        const std::scoped_lock lock(mutex_);
        count_ += by;
    }
    bool are_paid() {
        const std::scoped_lock lock(mutex_);
        return count_ == 0;
    }

private:
    std::mutex mutex_;
    int count_ = 0;
};

Debts debts;

/// Runs `action` in a callback, exactly once. `Arguments` are those before the user data.
template <class... Arguments>
void call_back(auto subscribe, std::type_identity_t<std::function<void(Arguments...)>> action) {
    const auto run = [](Arguments... arguments, void* data) {
        auto* owned = static_cast<std::function<void(Arguments...)>*>(data);
        (*owned)(arguments...);
        delete owned;
        debts.change(-1);
    };
    debts.change(1);
    check(subscribe(+run, new auto(std::move(action))));
}

void when_complete(cl_event event, std::function<void()> action) {
    call_back<cl_event, cl_int>(std::bind_front(clSetEventCallback, event, CL_COMPLETE),
                                [action = std::move(action)](cl_event, cl_int status) {
                                    EXPECT_EQ(status, CL_COMPLETE);
                                    action();
                                });
}

/// A program whose kernel `scale` multiplies by `factor`, made in one of three ways.
Program scaling_program(cl_uint factor, unsigned way) {
    const std::string factor_source =
        "uint factor(void) { return " + std::to_string(factor) + "; }";
    const std::string kernel_source =
        "uint factor(void); kernel void scale(global uint* p) { p[get_global_id(0)] *= factor(); }";
    if (way == 0) return build(factor_source + kernel_source);
    if (way == 1) {
        Program loaded = load(binary_of(scaling_program(factor, 0))).program;
        check(build_with(loaded, nullptr));
        return loaded;
    }
    const Program first = make_program(factor_source), second = make_program(kernel_source);
    const cl_program units[] = {first, second};
    for (const cl_program unit : units) {
        check(clCompileProgram(unit, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    }
    return create(clLinkProgram, context(), 0, nullptr, "", 2, &units[0], nullptr, nullptr);
}

struct Commons {
    Commons() {
        for (size_t i = 0; i < queues.size(); ++i) queues[i].put(make_queue(i));
        input.put(buffer_of(sequence(items, 1)), 1);
        program.put(scaling_program(3, 0), 3);
    }

    std::array<Slot<cl_command_queue, clRetainCommandQueue>, 4> queues;
    Slot<cl_mem, clRetainMemObject> input;      ///< A sequence from its number, never written.
    Slot<cl_program, clRetainProgram> program;  ///< It scales by its number.
    Slot<cl_event, clRetainEvent> recent;       ///< Some thread's command.
    Buffer parent = make_buffer(thread_count * size_bytes);
};

class User {
public:
    User(Commons& commons, size_t index, unsigned seed) : commons_(commons), random_(seed) {
        arrays_[0].buffer = make_sub_buffer(commons.parent, index * size_bytes, size_bytes);
        for (size_t i = 1; i < arrays_.size(); ++i) arrays_[i].buffer = make_buffer(size_bytes);
    }

    void step() {
        using Action = void (User::*)(Array&);
        static constexpr Action actions[] = {
            &User::add,          &User::add_to_part,   &User::combine,      &User::reverse,
            &User::scale,        &User::write,         &User::fill_all,     &User::copy,
            &User::map,          &User::migrate,       &User::verify,       &User::hold_up,
            &User::renew_buffer, &User::renew_commons, &User::share_events, &User::synchronise,
            &User::filter,
        };
        queue_ = commons_.queues[pick(commons_.queues.size())].take().first;
        (this->*actions[pick(std::size(actions))])(arrays_[pick(arrays_.size())]);
    }

    void verify_all() {
        for (Array& array : arrays_) verify(array);
    }

private:
    struct Array {
        Buffer buffer;
        Words model = Words(items);
    };

    cl_uint pick(size_t count) { return random_() % count; }

    Array& other_than(const Array& array) {
        return arrays_[(&array - arrays_.data() + 1 + pick(arrays_.size() - 1)) % arrays_.size()];
    }

    /// Makes a call that takes a wait list and an event. It follows this thread's last command.
    void enqueue(auto function, const auto&... arguments) {
        Event event;
        check(function(queue_, arguments..., 1, last_.list(), event.out()));
        last_ = std::move(event);
    }

    void run(cl_kernel kernel, size_t count = items) {
        last_ = launch(queue_, kernel, count, {last_});
    }

    void add(Array& array) {
        const cl_uint amount = random_();
        run(create(clCloneKernel, kernel_with("add", array.buffer, amount)));
        for (cl_uint& word : array.model) word += amount;
    }

    void add_to_part(Array& array) {
        if (&array == arrays_.data()) return;
        const size_t first = items / 4 * pick(3), count = items / 4 * (1 + pick(2));
        const Buffer part = make_sub_buffer(array.buffer, first * 4, count * 4);
        run(kernel_with("add", part, cl_uint{5}), count);
        for (size_t i = first; i < first + count; ++i) array.model[i] += 5;
    }

    void combine(Array& array) {
        const auto [input, first] = commons_.input.take();
        run(kernel_with("combine", array.buffer, array.buffer, input));
        for (size_t i = 0; i < items; ++i) array.model[i] = array.model[i] * 3 + first + i;
    }

    void reverse(Array& array) {
        const Array& source = other_than(array);
        run(kernel_with("reverse", array.buffer, source.buffer));
        std::ranges::reverse_copy(source.model, array.model.begin());
    }

    void scale(Array& array) {
        const auto [program, factor] = commons_.program.take();
        const Kernel kernel = create(clCreateKernel, program, "scale");
        set_arguments(kernel, array.buffer);
        run(kernel);
        for (cl_uint& word : array.model) word *= factor;
    }

    void write(Array& array) {
        const size_t first = pick(items), count = 1 + pick(items - first);
        const auto* source = new Words(sequence(count, random_()));
        std::ranges::copy(*source, array.model.begin() + first);
        enqueue(clEnqueueWriteBuffer, array.buffer, CL_FALSE, first * 4, count * 4, source->data());
        when_complete(last_, [source] { delete source; });
    }

    void fill_all(Array& array) {
        std::ranges::fill(array.model, random_());
        last_ = fill(queue_, array.buffer, array.model[0], {last_});
    }

    void copy(Array& array) {
        const Array& source = other_than(array);
        const size_t from = pick(items), to = pick(items);
        const size_t count = 1 + pick(items - std::max(from, to));
        enqueue(clEnqueueCopyBuffer, source.buffer, array.buffer, from * 4, to * 4, count * 4);
        std::copy_n(&source.model[from], count, &array.model[to]);
    }

    void map(Array& array) {
        const size_t first = pick(items), count = 1 + pick(items - first);
        cl_int code = CL_SUCCESS;
        auto* words = static_cast<cl_uint*>(
            clEnqueueMapBuffer(queue_, array.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, first * 4,
                               count * 4, 1, last_.list(), nullptr, &code));
        check(code);
        EXPECT_EQ(std::memcmp(words, &array.model[first], count * 4), 0);
        words[count - 1] = array.model[first + count - 1] = random_();
        enqueue(clEnqueueUnmapMemObject, array.buffer, words);
    }

    /// Passes the words through two images and a kernel that adds one to each byte.
    void filter(Array& array) {
        if (pick(4) == 0) images_[pick(2)] = make_square();
        const Triple region{side, side, 1};
        enqueue(clEnqueueCopyBufferToImage, array.buffer, images_[0], 0, corner.data(),
                region.data());
        const Kernel kernel = image_kernel("increment_2d");
        set_arguments(kernel, images_[0], images_[1]);
        last_ = launch(queue_, kernel, Range{2, region, {4, 2, 1}}, {last_});
        enqueue(clEnqueueCopyImageToBuffer, images_[1], array.buffer, corner.data(), region.data(),
                0);
        for (cl_uint& word : array.model)
            word = ((word & 0x7F7F7F7F) + 0x01010101) ^ (word & 0x80808080);
    }

    static Buffer make_square() { return make_image(rgba_bytes, describe_2d(side, side)); }

    void migrate(Array& array) {
        enqueue(clEnqueueMigrateMemObjects, 1, array.buffer.list(),
                pick(2) * CL_MIGRATE_MEM_OBJECT_HOST);
    }

    void verify(Array& array) {
        Words words(items);
        const cl_bool blocking = pick(2);
        enqueue(clEnqueueReadBuffer, array.buffer, blocking, 0, size_bytes, words.data());
        if (!blocking) wait(last_);
        const auto [got, wanted] = std::ranges::mismatch(words, array.model);
        EXPECT_TRUE(got == words.end())
            << "word " << got - words.begin() << " is " << *got << ", not " << *wanted;
    }

    /// Holds a command behind a user event, which this thread or a callback then completes.
    void hold_up(Array& array) {
        const Event before = marker(queue_, {last_});
        const cl_event gate = clCreateUserEvent(context(), nullptr);
        last_ = marker(queue_, {last_, gate});
        add(array);
        const auto open = [gate] { complete(Event{gate}); };
        pick(2) ? open() : when_complete(before, open);
    }

    void renew_buffer(Array& array) {
        if (&array == arrays_.data()) return;
        array.model = sequence(items, random_());
        if (pick(2)) {
            array.buffer = buffer_of(array.model, pick(2) * CL_MEM_ALLOC_HOST_PTR);
            return;
        }
        auto* lent = new Words(array.model);
        array.buffer = make_buffer(size_bytes, CL_MEM_USE_HOST_PTR, lent->data());
        call_back<cl_mem>(std::bind_front(clSetMemObjectDestructorCallback, array.buffer.get()),
                          [lent](cl_mem) { delete lent; });
    }

    void renew_commons(Array& /*array*/) {
        const cl_uint number = pick(1000);
        commons_.queues[pick(commons_.queues.size())].put(make_queue(pick(4)));
        commons_.input.put(buffer_of(sequence(items, number)), number);
        // Few factors, so that caches spare most of the compiling.
        const cl_uint factor = 3 + 2 * pick(2);
        if (pick(10) == 0) commons_.program.put(scaling_program(factor, pick(3)), factor);
    }

    void share_events(Array& /*array*/) {
        if (const Event other = commons_.recent.take().first) {
            EXPECT_GE(status(other), CL_COMPLETE);
            last_ = marker(queue_, {last_, other});
        }
        commons_.recent.put(marker(queue_, {last_}));
    }

    void synchronise(Array& array) {
        EXPECT_EQ(info(array.buffer).error(unknown_name), CL_INVALID_VALUE);
        switch (pick(3)) {
            case 0: return check(clFlush(queue_));
            case 1: return check(clFinish(queue_));
            default: return enqueue(clEnqueueBarrierWithWaitList);
        }
    }

    Commons& commons_;
    std::mt19937 random_;
    std::array<Array, 3> arrays_;  ///< The first is part of the common parent.
    std::array<Buffer, 2> images_{make_square(), make_square()};
    Queue queue_ = make_queue();
    Event last_ = marker(queue_);
};

void use_at_random(Commons& commons, size_t index, int seconds) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
    try {
        User user(commons, index, GTEST_FLAG_GET(random_seed) * thread_count + index);
        for (int step = 0; step < short_run_steps || std::chrono::steady_clock::now() < end;
             ++step) {
            user.step();
            if (testing::Test::HasFailure()) break;
        }
        user.verify_all();
    } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
    }
}

TEST(Stress, EightThreadsUsingOneContextGetRightResultsAndEveryCallback) {
    const char* seconds = std::getenv("API_TESTS_STRESS_SECONDS");
    // The threads could not be seen to share these, which are made on first use.
    shared_program();
    image_kernel("increment_2d");
    {
        Commons commons;
        std::vector<std::jthread> threads;
        threads.reserve(thread_count);
        for (size_t index = 0; index < thread_count; ++index) {
            threads.emplace_back(use_at_random, std::ref(commons), index,
                                 seconds ? std::stoi(seconds) : 0);
        }
    }
    EXPECT_TRUE(eventually([] { return debts.are_paid(); }));
}

}  // namespace
}  // namespace yoke::api_test
