#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace yoke::runtime {

/// Threads for tasks that block, which oneTBB's must not. Tasks start in the order posted, and a
/// thread is added when all are busy, up to a limit. The threads never end, so neither may the
/// pool.
class WorkerPool {
public:
    /// Its threads, and the programs that they start, are nicer than the process by `niceness`.
    WorkerPool(const char* thread_name, std::size_t max_threads, int niceness = 0)
        : thread_name_(thread_name), max_threads_(max_threads), niceness_(niceness) {}
    ~WorkerPool() = delete;

    void post(std::function<void()> task);

    /// Whether every task had ended by the deadline.
    bool wait_until_idle(std::chrono::steady_clock::time_point deadline);

    bool owns_this_thread() const;
    bool is_busy();

private:
    void start_thread();
    void serve();

    const char* thread_name_;
    std::size_t max_threads_;
    int niceness_;
    std::mutex mutex_;
    std::condition_variable task_posted_;
    std::condition_variable went_idle_;
    std::deque<std::function<void()>> tasks_;
    std::size_t threads_ = 0;
    std::size_t unfinished_tasks_ = 0;
};

/// Runs commands.
WorkerPool& workers();

/// Builds kernels ahead of need.
WorkerPool& builders();

/// Analyses kernels that may never need it, and gives way to other work.
WorkerPool& analysts();

/// Runs the application's event callbacks, one at a time.
WorkerPool& notifier();

/// Frees released buffers once members have done with them.
WorkerPool& reaper();

}  // namespace yoke::runtime
