#include "runtime/members/health.hpp"

#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {

bool Health::finish_queues() {
    bool have_succeeded = true;
    for (const auto& [key, finish] : queues_) have_succeeded &= finish();
    return have_succeeded;
}

void Health::lose_while_locked(std::string_view cause) {
    if (is_failing_.exchange(true)) return;
    // Work that is still running could write to host memory that is about to be reused.
    finish_queues();
    log(LogLevel::warn, "{} is lost, with any data that only it held: {}", name_, cause);
    lost_members_ |= std::uint64_t{1} << scheduler::index_of(id_);
}

void Health::lose(std::string_view cause) {
    const std::scoped_lock lock(mutex_);
    lose_while_locked(cause);
}

void Health::throw_loss() const {
    throw LossError(name_ + " is lost");
}

void Health::examine_after(cl_int code, std::string_view cause) {
    {
        const std::scoped_lock lock(mutex_);
        if (!is_failing_ && (code == CL_DEVICE_NOT_AVAILABLE || !finish_queues()))
            lose_while_locked(cause);
    }
    require();
}

void Health::report(std::string_view trouble) {
    const bool is_news = !is_lost() && !has_warned_.exchange(true);
    log(is_news ? LogLevel::warn : LogLevel::info, "{}", trouble);
}

void Health::add_queue(const void* key, std::function<bool()> finish) {
    const std::scoped_lock lock(mutex_);
    queues_.emplace(key, std::move(finish));
}

void Health::remove_queue(const void* key) {
    const std::scoped_lock lock(mutex_);
    queues_.erase(key);
}

}  // namespace yoke::runtime
