#include "bench/harness/measure.hpp"

#include <chrono>
#include <iomanip>
#include <optional>
#include <sstream>

#include "bench/harness/job.hpp"
#include "bench/harness/peak_memory.hpp"

namespace yoke::bench {
namespace {

class Stopwatch {
public:
    double elapsed_ms() const {
        return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

class Trial {
public:
    Trial(Device& device, const Workload& workload, Size size)
        : job_(device, workload, size),
          first_result_ms_(since_start_.elapsed_ms()),
          steps_(workload.prepare(job_)) {}

    /// Returns the outputs' hash.
    uint64_t check_round_trip() {
        memory_.resume();
        job_.poison_buffers();
        job_.poison_results();
        const Stopwatch stopwatch;
        execute(blocking);
        first_result_ms_ += stopwatch.elapsed_ms();
        return check();
    }

    Timing time(Mode mode, int repeats) {
        memory_.resume();
        job_.poison_buffers();
        if (mode == kernels_only) job_.write_inputs(true);
        execute(mode);

        std::vector<double> times_ms;
        for (int repeat = 1; repeat <= repeats; ++repeat) {
            if (repeat == repeats && mode != kernels_only) job_.poison_results();
            const Stopwatch stopwatch;
            execute(mode);
            times_ms.push_back(stopwatch.elapsed_ms());
        }
        if (mode == kernels_only) {
            job_.poison_results();
            job_.read_outputs(true);
        }
        check();
        return timing_of(std::move(times_ms));
    }

    void record_sizes(Measurement& measurement) const {
        measurement.buffer_bytes = job_.buffer_bytes();
        measurement.host_bytes = measurement.transfer_bytes = job_.host_bytes();
        measurement.peak_resident_bytes = memory_.peak_bytes();
        measurement.passes = steps_.passes;
        measurement.first_result_ms = first_result_ms_;
    }

private:
    void execute(Mode mode) {
        if (mode == kernels_only) {
            for (int pass = 0; pass < steps_.passes; ++pass) job_.run(steps_);
        } else {
            job_.write_inputs(mode == blocking);
            job_.run(steps_);
            job_.read_outputs(mode == blocking);
        }
        if (mode != blocking) job_.finish();
    }

    uint64_t check() {
        memory_.sample();
        // Bytes that have passed once need no second reference.
        const std::pair outcome{job_.hash_results(), job_.runs()};
        if (outcome != verified_) steps_.check();
        verified_ = outcome;
        return outcome.first;
    }

    Stopwatch since_start_;
    Job job_;
    double first_result_ms_;
    Steps steps_;
    PeakMemory memory_;
    std::optional<std::pair<uint64_t, int>> verified_;
};

std::string hexadecimal(uint64_t value) {
    std::ostringstream text;
    text << std::hex << std::setfill('0') << std::setw(16) << value;
    return text.str();
}

}  // namespace

Measurement measure(Device& device, const Workload& workload, Size size,
                    const std::vector<Mode>& modes, int repeats) {
    Measurement measurement{.name = workload.name, .tiny_launches = workload.tiny_launches};
    std::string stage = "set-up";
    try {
        Trial trial(device, workload, size);
        stage = "first trip";
        measurement.hash = hexadecimal(trial.check_round_trip());
        for (const Mode mode : modes) {
            stage = mode_titles[mode];
            measurement.timings[mode] = trial.time(mode, repeats);
        }
        trial.record_sizes(measurement);
    } catch (const std::exception& error) {
        measurement.error = stage + ": " + error.what();
    }
    return measurement;
}

}  // namespace yoke::bench
