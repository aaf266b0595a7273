#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace yoke::runtime {

/// A value made at most once, by whichever thread needs it first. If making it throws, the next
/// caller tries again.
template <class Value>
class Lazy {
public:
    /// Makes the value, or waits for the thread that is making it.
    Value& get(auto&& make) {
        if (Value* made = peek()) return *made;
        const std::scoped_lock lock(mutex_);
        if (!value_) {
            value_.emplace(make());
            ready_.store(true, std::memory_order_release);
        }
        return *value_;
    }

    /// Null until the value is made.
    Value* peek() { return ready_.load(std::memory_order_acquire) ? &*value_ : nullptr; }

    /// True for one caller only, who should then have the value made in the background.
    bool claim_request() { return !requested_.exchange(true); }

private:
    std::mutex mutex_;
    std::atomic<bool> ready_{false};
    std::atomic<bool> requested_{false};
    std::optional<Value> value_;
};

}  // namespace yoke::runtime
