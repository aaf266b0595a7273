// yoke-mixes checks and times programs whose parts suit different members.

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <numeric>

#include "bench/harness/device.hpp"
#include "bench/options.hpp"
#include "toolkit/table.hpp"

namespace yoke::bench {
namespace {

const char* const source =
#include "mixes.cl.inc"
    ;

constexpr size_t page_items = 1024;

/// An array, and the launches of `churn` that it has had.
class Churned {
public:
    struct Work {
        size_t items = 1;
        cl_uint rounds = 1;
        cl_uint slope = 0;
    };

    Churned(Device& device, cl_command_queue queue, Work work,
            cl_mem_flags home = CL_MEM_COPY_HOST_PTR)
        : queue_(queue),
          work_(work),
          memory_(work.items + page_items),
          kernel_(device.make_kernel(source, "churn")) {
        // Members work on the program's own memory only if it is aligned.
        void* start = memory_.data();
        size_t room = memory_.size() * sizeof(cl_uint);
        auto* values = static_cast<cl_uint*>(
            std::align(page_items * sizeof(cl_uint), size_bytes(), start, room));
        std::iota(values, values + work.items, 0);
        buffer_ = device.make_buffer(home, size_bytes(), values);
        set_argument(kernel_.get(), 0, buffer_.get());
        set_argument(kernel_.get(), 1, work.rounds);
        set_argument(kernel_.get(), 2, work.slope);
    }

    void launch() {
        require_success(clEnqueueNDRangeKernel(queue_, kernel_.get(), 1, nullptr, &work_.items,
                                               nullptr, 0, nullptr, nullptr),
                        "clEnqueueNDRangeKernel");
        ++launches_;
    }

    cl_uint read(size_t item) const {
        cl_uint value = 0;
        require_success(clEnqueueReadBuffer(queue_, buffer_.get(), CL_TRUE, item * sizeof value,
                                            sizeof value, &value, 0, nullptr, nullptr),
                        "clEnqueueReadBuffer");
        return value;
    }

    /// As a program would that changes the array between launches.
    void map_and_unmap() const {
        cl_int status = CL_SUCCESS;
        void* mapped =
            clEnqueueMapBuffer(queue_, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               size_bytes(), 0, nullptr, nullptr, &status);
        require_success(status, "clEnqueueMapBuffer");
        require_success(clEnqueueUnmapMemObject(queue_, buffer_.get(), mapped, 0, nullptr, nullptr),
                        "clEnqueueUnmapMemObject");
    }

    void finish() const { require_success(clFinish(queue_), "clFinish"); }

    void check() const {
        constexpr size_t samples = 37;
        for (size_t sample = 0; sample <= samples; ++sample) {
            const size_t item = (work_.items - 1) * sample / samples;
            auto x = static_cast<cl_uint>(item);
            for (int launch = 0; launch < launches_; ++launch) {
                for (cl_uint round = work_.rounds + work_.slope * (item / page_items); round > 0;
                     --round)
                    x = x * (2 * x + 1) + round;
            }
            if (read(item) != x)
                throw std::runtime_error("wrong result at item " + std::to_string(item));
        }
    }

private:
    size_t size_bytes() const { return work_.items * sizeof(cl_uint); }

    cl_command_queue queue_;
    Work work_;
    std::vector<cl_uint> memory_;
    OwnedKernel kernel_;
    OwnedBuffer buffer_;
    int launches_ = 0;
};

class Mixes {
public:
    explicit Mixes(const SuiteOptions& options) : options_(options) {}

    std::vector<Row> run() {
        std::vector<Row> rows{{"program", "ms", "spread"}};
        const std::pair<const char*, Timing (Mixes::*)()> programs[] = {
            {"one_shot", &Mixes::one_shot},
            {"control_loop", &Mixes::control_loop},
            {"two_queues", &Mixes::two_queues},
            {"host_data", &Mixes::host_data}};
        for (const auto& [name, program] : programs) {
            if (!options_.only.empty() && std::ranges::count(options_.only, name) == 0) continue;
            const auto [median_ms, min_ms, max_ms] = (this->*program)();
            rows.push_back(
                {name, format_number(median_ms), format_percent((max_ms - min_ms) / median_ms)});
        }
        if (rows.size() == 1) throw std::runtime_error("--only names no program");
        return rows;
    }

private:
    cl_uint pick(cl_uint test, cl_uint cpu, cl_uint gpu) const {
        if (options_.size() == Size::test) return test;
        return options_.size() == Size::cpu ? cpu : gpu;
    }

    /// One long launch, whose last groups are the heaviest. The time has the compiler's in it.
    Timing one_shot() {
        Churned array(device_, device_.queue(),
                      {pick(1 << 14, 1 << 18, 1 << 22), 1, pick(1, 200, 60)});
        return timed({&array}, 0, [&] { array.launch(); });
    }

    /// A large launch, and then many small steps that the host steers.
    Timing control_loop() {
        Churned large(device_, device_.queue(),
                      {pick(1 << 12, 1 << 16, 1 << 22), pick(10, 1000, 10'000)});
        Churned small(device_, device_.queue(), {256, 4});
        return timed({&large, &small}, options_.repeats, [&] {
            large.launch();
            for (int step = 0; step < 500; ++step) {
                small.launch();
                small.read(0);
            }
        });
    }

    /// Chains of serial launches that have nothing to do with each other.
    Timing two_queues() {
        const OwnedQueue second = device_.make_queue();
        const Churned::Work serial{1, pick(100, 400'000, 400'000)};
        Churned one(device_, device_.queue(), serial);
        Churned other(device_, second.get(), serial);
        return timed({&one, &other}, options_.repeats, [&] {
            for (int step = 0; step < 8; ++step) {
                one.launch();
                other.launch();
            }
        });
    }

    /// The data comes from the program's own memory for every launch, and goes back.
    Timing host_data() {
        Churned array(device_, device_.queue(),
                      {pick(1 << 12, 1 << 22, 1 << 26), pick(10, 40, 800)}, CL_MEM_USE_HOST_PTR);
        return timed({&array}, options_.repeats, [&] {
            array.launch();
            array.map_and_unmap();
        });
    }

    /// With no repeats it times the first run. Otherwise that one is a warm-up.
    static Timing timed(std::initializer_list<const Churned*> arrays, int repeats,
                        const std::function<void()>& enqueue) {
        std::vector<double> times_ms;
        for (int run = 0; run <= repeats; ++run) {
            const auto start = std::chrono::steady_clock::now();
            enqueue();
            for (const Churned* array : arrays) array->finish();
            const std::chrono::duration<double, std::milli> time =
                std::chrono::steady_clock::now() - start;
            if (run > 0 || repeats == 0) times_ms.push_back(time.count());
        }
        for (const Churned* array : arrays) array->check();
        return timing_of(std::move(times_ms));
    }

    const SuiteOptions& options_;
    Device device_;
};

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
    using namespace yoke::bench;
    try {
        std::cout << yoke::format_table(Mixes(parse_mixes_options(argc, argv)).run());
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "yoke-mixes: " << error.what() << '\n';
        return 1;
    }
}
