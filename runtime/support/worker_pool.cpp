#include "runtime/support/worker_pool.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <thread>

#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

thread_local const WorkerPool* pool_of_this_thread = nullptr;

}  // namespace

void WorkerPool::post(std::function<void()> task) {
    {
        const std::scoped_lock lock(mutex_);
        if (unfinished_tasks_ >= threads_ && threads_ < max_threads_) start_thread();
        tasks_.push_back(std::move(task));
        ++unfinished_tasks_;
    }
    task_posted_.notify_one();
}

void WorkerPool::start_thread() {
    try {
        std::thread([this] { serve(); }).detach();
        ++threads_;
    } catch (const std::system_error&) {
        if (threads_ == 0) throw;
    }
}

void WorkerPool::serve() {
    pthread_setname_np(pthread_self(), thread_name_);
    pool_of_this_thread = this;
    // On Linux this is the thread's own.
    if (niceness_ != 0) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness_);
    std::unique_lock lock(mutex_);
    while (true) {
        task_posted_.wait(lock, [this] { return !tasks_.empty(); });
        std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        try {
            task();
        } catch (...) {
            log(LogLevel::error, "background work failed: {}", current_error().what());
        }
        task = nullptr;  // What it holds may post more tasks as it goes.
        lock.lock();
        if (--unfinished_tasks_ == 0) went_idle_.notify_all();
    }
}

bool WorkerPool::wait_until_idle(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    const std::size_t own_task = owns_this_thread() ? 1 : 0;
    return went_idle_.wait_until(lock, deadline, [&] { return unfinished_tasks_ <= own_task; });
}

bool WorkerPool::is_busy() {
    const std::scoped_lock lock(mutex_);
    return unfinished_tasks_ > 0;
}

bool WorkerPool::owns_this_thread() const {
    return pool_of_this_thread == this;
}

WorkerPool& workers() {
    // A task waits only for work that is already running, so the limit cannot cause a deadlock.
    static auto* const pool = new WorkerPool("yoke-worker", 32);
    return *pool;
}

WorkerPool& builders() {
    static auto* const pool = new WorkerPool("yoke-builder", 4);
    return *pool;
}

WorkerPool& analysts() {
    static auto* const pool = new WorkerPool("yoke-analyst", 4, 10);
    return *pool;
}

WorkerPool& notifier() {
    static auto* const pool = new WorkerPool("yoke-notifier", 1);
    return *pool;
}

WorkerPool& reaper() {
    static auto* const pool = new WorkerPool("yoke-reaper", 1);
    return *pool;
}

}  // namespace yoke::runtime
