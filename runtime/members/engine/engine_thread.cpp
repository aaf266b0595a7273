#include "runtime/members/engine/engine_thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <thread>

#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

/// Sleeping and being woken takes about this long, so shorter waits are quicker awake.
constexpr std::uint64_t spin_ns = 30'000;

void spin_until(auto&& is_over) {
    for (const std::uint64_t end_ns = host_time_ns() + spin_ns;
         !is_over() && host_time_ns() < end_ns;) {
        std::this_thread::yield();
    }
}

void keep_to_cores(double from, double to) {
    cpu_set_t cores;
    if (sched_getaffinity(getpid(), sizeof cores, &cores) != 0) return;
    const double count = CPU_COUNT(&cores);
    double place = 0.5;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (!CPU_ISSET(core, &cores)) continue;
        if (place < from * count || place >= to * count) CPU_CLR(core, &cores);
        ++place;
    }
    sched_setaffinity(0, sizeof cores, &cores);
    // Otherwise it would displace a thread that wakes it, which has other members still to start.
    const sched_param none{};
    if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &none);
}

}  // namespace

void EngineSignal::wait() {
    spin_until([this] { return status() != CL_SUBMITTED; });
    status_.wait(CL_SUBMITTED, std::memory_order_acquire);
    require(status() == CL_COMPLETE, CL_OUT_OF_RESOURCES, "a command failed while a member ran it");
}

void EngineSignal::when_ended(std::function<void()> action) {
    {
        const std::scoped_lock lock(mutex_);
        if (status() == CL_SUBMITTED) return actions_.push_back(std::move(action));
    }
    action();
}

void EngineSignal::end(cl_int status, TimeSpan times) {
    std::vector<std::function<void()>> actions;
    {
        const std::scoped_lock lock(mutex_);
        times_ = times;
        status_.store(status, std::memory_order_release);
        actions.swap(actions_);
    }
    status_.notify_all();
    for (const auto& action : actions) action();
}

std::uint64_t EngineThread::post(Task task) {
    std::unique_lock lock(mutex_);
    if (!is_started_) std::thread([this] { serve(); }).detach();
    is_started_ = true;
    tasks_.push_back(std::move(task));
    const std::uint64_t number = ++posted_;
    lock.unlock();
    has_work_.notify_one();
    return number;
}

void EngineThread::wait_for(std::uint64_t number) {
    if (has_ended(number)) return;
    spin_until([&] { return has_ended(number); });
    std::unique_lock lock(mutex_);
    // Waking for every earlier task would take a core from the kernels.
    while (!has_ended(number)) {
        wake_at_ = std::min(wake_at_, number);
        made_progress_.wait(lock);
    }
}

void EngineThread::note_failure() {
    log(LogLevel::error, "the CPU engine failed: {}", current_error().what());
    has_failed_ = true;
}

bool EngineThread::claim_if_idle() {
    const std::scoped_lock lock(mutex_);
    if (is_busy_ || !tasks_.empty()) return false;
    is_busy_ = true;
    return true;
}

void EngineThread::end_turn() {
    const std::scoped_lock lock(mutex_);
    is_busy_ = false;
    if (!tasks_.empty()) has_work_.notify_one();
}

void EngineThread::serve() {
    pthread_setname_np(pthread_self(), "yoke-engine");
    if (cores_to_ - cores_from_ < 1) keep_to_cores(cores_from_, cores_to_);
    while (true) {
        spin_until([this] { return posted_ > ended_; });
        std::unique_lock lock(mutex_);
        has_work_.wait(lock, [this] { return !is_busy_ && !tasks_.empty(); });
        const Task task = std::move(tasks_.front());
        tasks_.pop_front();
        is_busy_ = true;
        lock.unlock();

        execute(task.run, task.signal.get());

        lock.lock();
        is_busy_ = false;
        if (++ended_ >= wake_at_) {
            wake_at_ = nobody_waits;
            made_progress_.notify_all();
        }
    }
}

}  // namespace yoke::runtime
