#pragma once

#include <CL/cl.h>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "scheduler/ids.hpp"

namespace yoke::runtime {

/// Whether a member still works. It is *lost* for good once work that it had taken fails, since
/// nothing then tells which of its work and memory can be trusted. Any thread may use it, but not
/// from a driver's callback.
class Health {
public:
    Health(scheduler::MemberId id, std::string name) : id_(id), name_(std::move(name)) {}

    /// Once it is true, nothing of the member's is running any more.
    bool is_lost() const {
        if (!is_failing_.load(std::memory_order_acquire)) [[likely]]
            return false;
        const std::scoped_lock until_drained(mutex_);
        return true;
    }

    void lose(std::string_view cause);

    /// Throws LossError if the member is lost.
    void require() const {
        if (is_lost()) throw_loss();
    }

    /// For a call that the driver refused. Throws LossError if that was because the member is gone.
    void examine_after(cl_int code, std::string_view cause);

    /// For a failure that the member survives. Only its first is a warning.
    void report(std::string_view trouble);

    /// `finish` waits for one of the member's queues, and says whether all its work succeeded.
    void add_queue(const void* key, std::function<bool()> finish);
    void remove_queue(const void* key);

    /// A bit for each member that is lost.
    static std::uint64_t lost_members() { return lost_members_.load(std::memory_order_acquire); }

private:
    [[noreturn]] void throw_loss() const;
    bool finish_queues();
    void lose_while_locked(std::string_view cause);

    inline static std::atomic<std::uint64_t> lost_members_{0};

    scheduler::MemberId id_;
    std::string name_;
    std::atomic<bool> is_failing_{false};
    std::atomic<bool> has_warned_{false};
    mutable std::mutex mutex_;
    std::map<const void*, std::function<bool()>> queues_;
};

}  // namespace yoke::runtime
