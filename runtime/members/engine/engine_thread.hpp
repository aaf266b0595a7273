#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "runtime/members/lane.hpp"

namespace yoke::runtime {

/// Tells how one of the engine's operations went.
class EngineSignal : public Signal {
public:
    cl_int status() override { return status_.load(std::memory_order_acquire); }
    void wait() override;
    TimeSpan times() override { return times_; }
    void when_ended(std::function<void()> action) override;

    void end(cl_int status, TimeSpan times);

private:
    std::atomic<cl_int> status_{CL_SUBMITTED};
    TimeSpan times_;
    std::mutex mutex_;
    std::vector<std::function<void()>> actions_;
};

/// Runs all of one engine's operations, one at a time, in the order given. That also satisfies
/// every dependency between its lanes. It lives as long as the process.
class EngineThread {
public:
    struct Task {
        std::function<void()> run;
        std::shared_ptr<EngineSignal> signal;  ///< May be null.
    };

    EngineThread() = default;
    /// The thread keeps to that part of the cores that the process may use.
    EngineThread(double cores_from, double cores_to)
        : cores_from_(cores_from), cores_to_(cores_to) {}

    /// Returns the task's number.
    std::uint64_t post(Task task);

    /// Runs `work()` on the calling thread, in turn, unless other work is unfinished.
    bool run_here_if_idle(auto&& work, EngineSignal* signal) {
        if (!claim_if_idle()) return false;
        execute(work, signal);
        end_turn();
        return true;
    }

    bool has_ended(std::uint64_t number) const {
        return ended_.load(std::memory_order_acquire) >= number;
    }

    /// Waits for the task of that number, and so for all before it.
    void wait_for(std::uint64_t number);

    /// Whether a task has ever failed, after which no result can be trusted.
    bool has_failed() const { return has_failed_; }

private:
    void execute(auto&& work, EngineSignal* signal) noexcept {
        const std::uint64_t start_ns = signal ? host_time_ns() : 0;
        try {
            work();
        } catch (...) {
            note_failure();
        }
        const cl_int status = has_failed_ ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
        if (signal) signal->end(status, {start_ns, host_time_ns()});
    }

    void note_failure();
    bool claim_if_idle();
    void end_turn();
    void serve();

    double cores_from_ = 0;
    double cores_to_ = 1;
    std::mutex mutex_;
    std::condition_variable has_work_;
    std::condition_variable made_progress_;
    std::deque<Task> tasks_;
    static constexpr std::uint64_t nobody_waits = ~std::uint64_t{0};
    std::uint64_t wake_at_ = nobody_waits;
    bool is_started_ = false;
    bool is_busy_ = false;
    std::atomic<std::uint64_t> posted_{0};
    std::atomic<std::uint64_t> ended_{0};
    std::atomic<bool> has_failed_{false};
};

}  // namespace yoke::runtime
