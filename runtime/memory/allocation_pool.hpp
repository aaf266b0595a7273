#pragma once

#include <deque>
#include <mutex>

#include "runtime/members/member.hpp"

namespace yoke::runtime {

/// Keeps a member's small allocations for the next buffer of the same size: programs make and
/// release such buffers in loops, and a new one costs two calls. Any thread may use it.
class AllocationPool {
public:
    /// Null if there is none. Its padding is clear, and the rest holds anything.
    std::unique_ptr<Allocation> take(std::uint64_t size_bytes) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find(spares_, size_bytes, &Spare::size_bytes);
        if (found == spares_.end()) return nullptr;
        std::unique_ptr<Allocation> allocation = std::move(found->allocation);
        total_bytes_ -= size_bytes;
        spares_.erase(found);
        return allocation;
    }

    /// Nothing may be using the allocation any more.
    void give(std::unique_ptr<Allocation> allocation, std::uint64_t size_bytes) {
        if (size_bytes > max_total_bytes / 4) return;
        const std::scoped_lock lock(mutex_);
        spares_.push_front({std::move(allocation), size_bytes});
        total_bytes_ += size_bytes;
        for (; total_bytes_ > max_total_bytes || spares_.size() > max_count; spares_.pop_back()) {
            total_bytes_ -= spares_.back().size_bytes;
        }
    }

private:
    struct Spare {
        std::unique_ptr<Allocation> allocation;
        std::uint64_t size_bytes = 0;
    };

    static constexpr std::uint64_t max_total_bytes = 64 << 20;
    static constexpr std::size_t max_count = 64;

    std::mutex mutex_;
    std::deque<Spare> spares_;  ///< The latest first.
    std::uint64_t total_bytes_ = 0;
};

inline AllocationPool& pool_of(const Member& member) {
    static auto* const pools = new std::array<AllocationPool, scheduler::max_members>;
    return (*pools)[member.index()];
}

}  // namespace yoke::runtime
