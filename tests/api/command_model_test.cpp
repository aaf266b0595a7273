// Random commands on several queues, checked against the same commands on plain host bytes.

#include <deque>
#include <set>

#include "tests/api/fresh_process.hpp"
#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

/// A buffer or a sub-buffer, and the bytes of the model that it stands for.
struct View {
    Buffer buffer;
    std::span<cl_uchar> model;

    size_t words() const { return model.size() / sizeof(cl_uint); }
    cl_uint word(size_t index) const {
        cl_uint value = 0;
        std::memcpy(&value, &model[index * sizeof value], sizeof value);
        return value;
    }
    void set_word(size_t index, cl_uint value) const {
        std::memcpy(&model[index * sizeof value], &value, sizeof value);
    }
};

bool overlap(std::span<const cl_uchar> a, std::span<const cl_uchar> b) {
    return std::less{}(a.data(), b.data() + b.size()) && std::less{}(b.data(), a.data() + a.size());
}

/// A kernel `name(out, in[, count])` whose items touch only the first `count` words of both.
struct ModelKernel {
    const char* name;
    bool takes_count;
    void (*run_item)(const View& out, const View& in, cl_uint i, cl_uint count);
};

const ModelKernel model_kernels[] = {
    {"smooth", true,
     [](const View& out, const View& in, cl_uint i, cl_uint count) {
         out.set_word(
             i, in.word(i == 0 ? 0 : i - 1) + 2 * in.word(i) + in.word(std::min(i + 1, count - 1)));
     }},
    {"reverse", false,
     [](const View& out, const View& in, cl_uint i, cl_uint count) {
         out.set_word(count - 1 - i, in.word(i));
     }},
    {"keep_odd", false,
     [](const View& out, const View& in, cl_uint i, cl_uint) {
         if (in.word(i) & 1) out.set_word(i, in.word(i));
     }},
    {"every_third_byte", false,
     [](const View& out, const View& in, cl_uint i, cl_uint) {
         out.model[3 * i + 1] = static_cast<cl_uchar>(in.word(i));
     }},
    {"gather", true,
     [](const View& out, const View& in, cl_uint i, cl_uint count) {
         out.set_word(i, in.word(in.word(i) % count));
     }},
    {"scatter", true,
     [](const View& out, const View& in, cl_uint i, cl_uint count) {
         out.set_word(in.word(i) % count, count);
     }},
    {"histogram", false,
     [](const View& out, const View& in, cl_uint i, cl_uint) {
         out.set_word(in.word(i) % 8, out.word(in.word(i) % 8) + 1);
     }},
};

/// Enqueues each command with just the waits that its hazards need, so that commands on unrelated
/// views, and reads of the same one, are free to run in any order.
class CommandModel {
public:
    /// Buffers hold eight to nine units, and sub-buffers a whole number of them.
    CommandModel(unsigned seed, size_t unit_bytes) : random_(seed) {
        queues_.push_back(make_queue());
        queues_.push_back(make_queue(CL_QUEUE_PROFILING_ENABLE));
        queues_.push_back(make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_COPY_HOST_PTR,
                                         CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
            add_buffer(flags, std::max(unit_bytes, base_alignment()));
        }
    }
    ~CommandModel() {
        open_gates();
        for (const Queue& queue : queues_) clFinish(queue);
    }

    void run(int command_count) {
        using Model = CommandModel;
        constexpr std::array commands{&Model::write,      &Model::read,       &Model::read,
                                      &Model::copy,       &Model::fill_part,  &Model::write_box,
                                      &Model::read_box,   &Model::copy_a_box, &Model::map,
                                      &Model::migrate,    &Model::rewrite,    &Model::add,
                                      &Model::combine,    &Model::run_kernel, &Model::run_kernel,
                                      &Model::run_kernel, &Model::run_kernel};
        for (int i = 0; i < command_count && !testing::Test::HasFailure(); ++i) {
            queue_ = queues_[below(queues_.size())];
            (this->*commands[below(commands.size())])();
            if (one_in(6)) open_one_gate();
            if (one_in(40)) finish_and_compare();
        }
        for (const View& view : views_) read_range(view, 0, view.model.size());
        finish_and_compare();
    }

private:
    struct Use {
        const View* view;
        bool writes;
    };
    struct PastUse {
        Use use;
        cl_command_queue queue;
        cl_event event;
    };
    struct PendingRead {
        Bytes actual;
        Bytes expected;
        size_t command_number;
    };
    using Call = std::function<cl_int(cl_uint, const cl_event*, cl_event*)>;

    size_t below(size_t bound) { return random_() % bound; }
    bool one_in(size_t count) { return below(count) == 0; }
    const View& any_view() { return views_[below(views_.size())]; }
    Bytes& new_host_bytes(size_t size) { return host_.emplace_back(random_bytes(size, random_())); }

    /// An offset and a size inside `size` bytes, both multiples of `unit`.
    std::pair<size_t, size_t> any_range(size_t size, size_t unit = 1) {
        const size_t units = size / unit;
        if (one_in(5)) return {0, units * unit};
        const size_t first = below(units);
        return {first * unit, (1 + below(units - first)) * unit};
    }

    void add_buffer(cl_mem_flags flags, size_t unit) {
        const size_t size = 8 * unit + below(unit);
        Bytes& model = models_.emplace_back(size);
        void* host = nullptr;
        if (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) {
            model = new_host_bytes(size);
            host = host_.back().data();
        }
        const cl_mem whole = views_.emplace_back(make_buffer(size, flags, host), model).buffer;
        for (int i = 0; i < 2; ++i) {
            const auto [origin, length] = any_range(size, unit);
            views_.emplace_back(make_sub_buffer(whole, origin, length),
                                std::span(model).subspan(origin, length));
        }
    }

    void open_one_gate() {
        if (gates_.empty()) return;
        std::swap(gates_[below(gates_.size())], gates_.back());
        complete(gates_.back());
        gates_.pop_back();
    }

    void open_gates() {
        while (!gates_.empty()) open_one_gate();
    }

    WaitList hazards_of(const std::vector<Use>& uses) {
        std::set<cl_event> seen;
        WaitList waits;
        for (const PastUse& past : past_uses_) {
            if (past.queue == queue_ && queue_ != queues_.back()) continue;
            const auto conflicts = [&](const Use& use) {
                return (use.writes || past.use.writes) &&
                       overlap(use.view->model, past.use.view->model);
            };
            if (!std::ranges::any_of(uses, conflicts) || !seen.insert(past.event).second) continue;
            // The specification asks for a flush before another queue waits for an event.
            if (past.queue != queue_) check(clFlush(past.queue));
            waits.events.push_back(past.event);
        }
        return waits;
    }

    void enqueue(const std::string& what, const std::vector<Use>& uses, bool blocks,
                 const Call& call) {
        log_command(what, uses);
        WaitList waits = hazards_of(uses);
        if (blocks) {
            open_gates();
        } else if (one_in(8)) {
            waits.events.push_back(gates_.emplace_back(make_user_event()));
        }
        Event& event = events_.emplace_back();
        check(call(waits.count(), waits.data(), event.out()));
        for (const Use& use : uses) past_uses_.push_back({use, queue_, event});
    }

    void log_command(const std::string& what, const std::vector<Use>& uses) {
        log_ += "\n" + std::to_string(++command_number_) + ": " + what;
        for (const auto& [view, writes] : uses) {
            log_ += (writes ? " writes view " : " reads view ") + std::to_string(view - &views_[0]);
        }
    }

    void finish_and_compare() {
        open_gates();
        for (const Queue& queue : queues_) check(clFinish(queue));
        for (const Event& event : events_) ASSERT_EQ(status(event), CL_COMPLETE) << log_;
        for (const PendingRead& read : reads_) {
            ASSERT_TRUE(same_bytes(read.actual, read.expected))
                << "in command " << read.command_number << " of" << log_;
        }
        past_uses_.clear();
        events_.clear();
        reads_.clear();
    }

    static std::string describe(const char* what, size_t offset, size_t size) {
        return what + (" " + std::to_string(offset)) + "+" + std::to_string(size);
    }

    void write() {
        const View& view = any_view();
        const auto [offset, size] = any_range(view.model.size());
        Bytes& source = new_host_bytes(size);
        std::ranges::copy(source, &view.model[offset]);
        const bool blocks = one_in(5);
        enqueue(describe("write", offset, size), {{&view, true}}, blocks,
                std::bind_front(clEnqueueWriteBuffer, queue_, view.buffer.get(), blocks, offset,
                                size, source.data()));
        if (blocks) std::ranges::fill(source, 0xEE);
    }

    void read() {
        const View& view = any_view();
        const auto [offset, size] = any_range(view.model.size());
        read_range(view, offset, size);
    }

    void read_range(const View& view, size_t offset, size_t size) {
        const auto part = view.model.subspan(offset, size);
        PendingRead& read = reads_.emplace_back(Bytes(size, 0xEE), Bytes(part.begin(), part.end()),
                                                command_number_ + 1);
        const bool blocks = one_in(5);
        enqueue(describe("read", offset, size), {{&view, false}}, blocks,
                std::bind_front(clEnqueueReadBuffer, queue_, view.buffer.get(), blocks, offset,
                                size, read.actual.data()));
        if (blocks) {
            ASSERT_TRUE(same_bytes(read.actual, read.expected)) << log_;
        }
    }

    void copy() {
        const View& source = any_view();
        const View& target = any_view();
        const size_t size = 1 + below(std::min(source.model.size(), target.model.size()));
        const size_t from = below(source.model.size() - size + 1);
        const size_t to = below(target.model.size() - size + 1);
        if (overlap(source.model.subspan(from, size), target.model.subspan(to, size))) return;
        std::memcpy(&target.model[to], &source.model[from], size);
        enqueue(describe("copy", from, size) + " to " + std::to_string(to),
                {{&source, false}, {&target, true}}, false,
                std::bind_front(clEnqueueCopyBuffer, queue_, source.buffer.get(),
                                target.buffer.get(), from, to, size));
    }

    void fill_part() {
        const View& view = any_view();
        const Bytes pattern = random_bytes(size_t{1} << below(8), random_());
        const auto [offset, size] = any_range(view.model.size(), pattern.size());
        cl_uchar* start = &view.model[offset];
        std::ranges::copy(pattern, start);
        for (size_t done = pattern.size(); done < size; done *= 2) {
            std::memcpy(start + done, start, std::min(done, size - done));
        }
        enqueue(describe("fill", offset, size), {{&view, true}}, false,
                std::bind_front(clEnqueueFillBuffer, queue_, view.buffer.get(), pattern.data(),
                                pattern.size(), offset, size));
    }

    /// Small enough that any_box can place it in the smallest view.
    Triple any_region() { return {1 + below(16), 1 + below(4), 1 + below(3)}; }

    Box any_box(const Triple& region, size_t size) {
        Box box{.origin{below(4), below(2), 0}};
        box.row_pitch = region[0] + box.origin[0] + below(8);
        box.slice_pitch = box.row_pitch * (region[1] + box.origin[1] + below(2));
        box.origin[2] = below(size / box.slice_pitch - region[2] + 1);
        return box;
    }

    void write_box() {
        const View& view = any_view();
        const Triple region = any_region();
        const Bytes& source = new_host_bytes(1024);
        const Box from = any_box(region, source.size());
        const Box to = any_box(region, view.model.size());
        copy_box(source.data(), from, view.model.data(), to, region);
        const bool blocks = one_in(5);
        enqueue("write box", {{&view, true}}, blocks,
                std::bind_front(clEnqueueWriteBufferRect, queue_, view.buffer.get(), blocks,
                                to.origin.data(), from.origin.data(), region.data(), to.row_pitch,
                                to.slice_pitch, from.row_pitch, from.slice_pitch, source.data()));
    }

    void read_box() {
        const View& view = any_view();
        const Triple region = any_region();
        PendingRead& read =
            reads_.emplace_back(Bytes(1024, 0xEE), Bytes(1024, 0xEE), command_number_ + 1);
        const Box from = any_box(region, view.model.size());
        const Box to = any_box(region, read.actual.size());
        copy_box(view.model.data(), from, read.expected.data(), to, region);
        const bool blocks = one_in(5);
        enqueue(
            "read box", {{&view, false}}, blocks,
            std::bind_front(clEnqueueReadBufferRect, queue_, view.buffer.get(), blocks,
                            from.origin.data(), to.origin.data(), region.data(), from.row_pitch,
                            from.slice_pitch, to.row_pitch, to.slice_pitch, read.actual.data()));
    }

    void copy_a_box() {
        const View& source = any_view();
        const View& target = any_view();
        if (overlap(source.model, target.model)) return;
        const Triple region = any_region();
        const Box from = any_box(region, source.model.size());
        const Box to = any_box(region, target.model.size());
        copy_box(source.model.data(), from, target.model.data(), to, region);
        enqueue("copy box", {{&source, false}, {&target, true}}, false,
                std::bind_front(clEnqueueCopyBufferRect, queue_, source.buffer.get(),
                                target.buffer.get(), from.origin.data(), to.origin.data(),
                                region.data(), from.row_pitch, from.slice_pitch, to.row_pitch,
                                to.slice_pitch));
    }

    cl_uchar* map_and_wait(const View& view, cl_map_flags mode, size_t offset, size_t size) {
        void* mapped = nullptr;
        const bool blocks = one_in(2);
        enqueue(describe("map", offset, size), {{&view, mode != CL_MAP_READ}}, blocks,
                [&](cl_uint wait_count, const cl_event* waits, cl_event* event) {
                    cl_int code = CL_SUCCESS;
                    mapped = clEnqueueMapBuffer(queue_, view.buffer, blocks, mode, offset, size,
                                                wait_count, waits, event, &code);
                    return code;
                });
        open_gates();
        if (!blocks) wait(events_.back());
        return static_cast<cl_uchar*>(mapped);
    }

    void map() {
        constexpr cl_map_flags modes[] = {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                          CL_MAP_WRITE_INVALIDATE_REGION};
        const View& view = any_view();
        const cl_map_flags mode = modes[below(std::size(modes))];
        const auto [offset, size] = any_range(view.model.size());
        cl_uchar* mapped = map_and_wait(view, mode, offset, size);

        const bool invalidates = mode == CL_MAP_WRITE_INVALIDATE_REGION;
        if (!invalidates) {
            EXPECT_TRUE(same_bytes({mapped, size}, view.model.subspan(offset, size))) << log_;
        }
        if (mode != CL_MAP_READ) {
            const Bytes changed = random_bytes(invalidates ? size : 1 + below(size), random_());
            std::ranges::copy(changed, mapped);
            std::ranges::copy(changed, &view.model[offset]);
        }
        enqueue("unmap", {{&view, mode != CL_MAP_READ}}, false,
                std::bind_front(clEnqueueUnmapMemObject, queue_, view.buffer.get(), mapped));
    }

    void migrate() {
        const View& view = any_view();
        enqueue("migrate", {{&view, true}}, false,
                std::bind_front(clEnqueueMigrateMemObjects, queue_, 1, view.buffer.list(),
                                one_in(2) ? CL_MIGRATE_MEM_OBJECT_HOST : 0));
    }

    size_t any_item_count(size_t words) {
        constexpr size_t most_groups = 1000;  // The host runs every item too.
        return (1 + below(std::min(words / group_size, most_groups))) * group_size;
    }

    void enqueue_kernel(const char* name, const Kernel& kernel, size_t offset, size_t items,
                        const std::vector<Use>& uses) {
        enqueue(describe(name, offset, items), uses, false,
                std::bind_front(clEnqueueNDRangeKernel, queue_, kernel.get(), 1, &offset, &items,
                                &group_size));
    }

    void add() {
        const View& view = any_view();
        const size_t items = any_item_count(view.words());
        const size_t offset = below(view.words() - items + 1);
        const auto amount = static_cast<cl_uint>(random_());
        for (size_t i = offset; i < offset + items; ++i) view.set_word(i, view.word(i) + amount);
        enqueue_kernel("add", kernel_with("add", view.buffer, amount), offset, items,
                       {{&view, true}});
    }

    /// Leaves a view's bytes unchanged but on the members, at no cost to the model.
    void rewrite() {
        const View& view = any_view();
        enqueue_kernel("rewrite", kernel_with("add", view.buffer, cl_uint{0}), 0,
                       view.words() / group_size * group_size, {{&view, true}});
    }

    static bool first_words_overlap(const View& a, const View& b, size_t count) {
        return overlap(a.model.first(count * sizeof(cl_uint)),
                       b.model.first(count * sizeof(cl_uint)));
    }

    void combine() {
        const View& out = any_view();
        const View& a = one_in(3) ? out : any_view();
        const View& b = any_view();
        const size_t items = any_item_count(std::min({out.words(), a.words(), b.words()}));
        for (const View* in : {&a, &b}) {
            // An input may be the output, as long as each item meets only its own word.
            const bool in_place = in->model.data() == out.model.data();
            if (!in_place && first_words_overlap(out, *in, items)) return;
        }
        for (size_t i = 0; i < items; ++i) out.set_word(i, a.word(i) * 3 + b.word(i));
        enqueue_kernel("combine", kernel_with("combine", out.buffer, a.buffer, b.buffer), 0, items,
                       {{&out, true}, {&a, false}, {&b, false}});
    }

    void run_kernel() {
        const ModelKernel& chosen = model_kernels[below(std::size(model_kernels))];
        const View& out = any_view();
        const View& in = any_view();
        const auto items = static_cast<cl_uint>(any_item_count(std::min(out.words(), in.words())));
        if (first_words_overlap(out, in, items)) return;
        for (cl_uint i = 0; i < items; ++i) chosen.run_item(out, in, i, items);
        const Kernel kernel = kernel_with(chosen.name, out.buffer, in.buffer);
        if (chosen.takes_count) set_argument(kernel, 2, items);
        enqueue_kernel(chosen.name, kernel, 0, items, {{&out, true}, {&in, false}});
    }

    std::mt19937 random_;
    std::deque<Bytes> models_;
    std::deque<Bytes> host_;
    std::vector<View> views_;
    std::vector<Queue> queues_;  ///< The last is out of order.
    cl_command_queue queue_ = nullptr;
    std::vector<Event> gates_;
    std::vector<Event> events_;
    std::vector<PastUse> past_uses_;
    std::deque<PendingRead> reads_;
    size_t command_number_ = 0;
    std::string log_;
};

/// Pass --gtest_random_seed=N for other sequences.
void run_sequences(unsigned count, size_t unit_bytes) {
    const unsigned first = GTEST_FLAG_GET(random_seed) * count;
    for (unsigned seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        CommandModel(seed, unit_bytes).run(120);
    }
}

TEST(CommandModel, HoldsForBuffersLargeEnoughToBeStaged) {
    run_sequences(3, 5 << 18);
}

TEST(CommandModel, HoldsForSmallBuffersAndRegularKernelsSplit) {
    const auto kernels = kernel_statistics_of([] { run_sequences(40, 512); });
    EXPECT_EQ(kernels.size(), std::size(model_kernels) + 2);
    if (!must_split()) return;

    const std::set<std::string> regular{"add",     "combine",  "smooth",
                                        "reverse", "keep_odd", "gather"};
    for (const KernelStatistics& kernel : kernels) {
        if (!regular.contains(kernel.name)) continue;
        EXPECT_GT(kernel.split_launches, kernel.launches / 2)
            << kernel.name << ": " << kernel.whole_reason;
    }
}

}  // namespace
}  // namespace yoke::api_test
