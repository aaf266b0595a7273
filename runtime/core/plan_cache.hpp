#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "runtime/support/clock.hpp"
#include "scheduler/split.hpp"

namespace yoke::runtime {

/// One kernel's recent splits. Any thread may use it.
class PlanCache {
public:
    using Plan = std::shared_ptr<const scheduler::Split>;

    /// The time that this thread has spent on making plans.
    inline static thread_local std::uint64_t making_ns = 0;

    /// `key` holds everything that `make()` depends on.
    Plan find_or_make(std::string key, auto&& make) {
        std::unique_lock lock(mutex_);
        if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
        lock.unlock();
        const std::uint64_t start_ns = host_time_ns();
        Plan plan = std::make_shared<const scheduler::Split>(make());
        making_ns += host_time_ns() - start_ns;
        lock.lock();
        size_bytes_ += key.size() + size_bytes_of(*plan);
        if (size_bytes_ > max_size_bytes) {
            plans_.clear();
            size_bytes_ = size_bytes_of(*plan);
        }
        plans_.emplace(std::move(key), plan);
        return plan;
    }

private:
    static constexpr std::size_t max_size_bytes = 16 << 20;

    static std::size_t size_bytes_of(const scheduler::Split& split) {
        constexpr std::size_t bookkeeping_bytes = 4096;
        std::size_t ranges = 0;
        for (const scheduler::Share& share : split.shares) {
            for (const auto& [needed, written] : share.accesses) {
                ranges += needed.ranges().size() + written.ranges().size();
            }
        }
        for (const scheduler::Merge& merge : split.sharing.merges)
            ranges += merge.region.ranges().size();
        constexpr std::size_t share_bytes = 512;
        return bookkeeping_bytes + split.shares.size() * share_bytes +
               ranges * sizeof(scheduler::Range);
    }

    std::mutex mutex_;
    std::unordered_map<std::string, Plan> plans_;
    std::size_t size_bytes_ = 0;
};

}  // namespace yoke::runtime
