#pragma once

#include <deque>

#include "runtime/core/plan_cache.hpp"
#include "scheduler/stream_plan.hpp"

namespace yoke::runtime {

class MemberKernel;

/// How one share passes through its member in slices.
struct Stream {
    /// All that it depends on.
    struct Key {
        std::string footprints;
        PlanCache::Plan split;
        std::size_t share = 0;
        std::vector<scheduler::Operand> operands;
        scheduler::MemoryBudget budget;
        bool operator==(const Key&) const = default;
    };

    Key key;
    scheduler::StreamPlan plan;
    MemberKernel* kernel = nullptr;                ///< Null if there is no way.
    scheduler::Share resident;                     ///< The share without what passes through slots.
    std::vector<scheduler::BufferAccess> passing;  ///< The rest of its accesses.
};

/// One kernel's latest streams. Any thread may use it.
class StreamCache {
public:
    std::shared_ptr<const Stream> find_or_make(Stream::Key key, auto&& make) {
        std::unique_lock lock(mutex_);
        for (const auto& stream : streams_) {
            if (stream->key == key) return stream;
        }
        lock.unlock();
        auto stream = std::make_shared<const Stream>(make(std::move(key)));
        lock.lock();
        streams_.push_front(stream);
        if (streams_.size() > max_count) streams_.pop_back();
        return stream;
    }

private:
    static constexpr std::size_t max_count = 16;

    std::mutex mutex_;
    std::deque<std::shared_ptr<const Stream>> streams_;
};

}  // namespace yoke::runtime
