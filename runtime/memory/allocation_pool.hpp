#pragma once

#include <deque>

#include "runtime/members/member.hpp"

namespace yoke::runtime {

/// Keeps a member's allocations for the next use of the same size: programs make and release
/// buffers in loops, and a new one costs two calls. Not thread-safe.
class AllocationPool {
public:
    explicit AllocationPool(std::uint64_t max_total_bytes) : max_total_bytes_(max_total_bytes) {}

    std::uint64_t total_bytes() const { return total_bytes_; }

    /// Null if there is none.
    std::unique_ptr<Allocation> take(std::uint64_t size_bytes) {
        const auto found = std::ranges::find(spares_, size_bytes, &Spare::size_bytes);
        if (found == spares_.end()) return nullptr;
        std::unique_ptr<Allocation> allocation = std::move(found->allocation);
        total_bytes_ -= size_bytes;
        spares_.erase(found);
        return allocation;
    }

    bool would_keep(std::uint64_t size_bytes) const { return size_bytes <= max_total_bytes_ / 4; }

    /// Nothing may be using the allocation any more.
    void give(std::unique_ptr<Allocation> allocation, std::uint64_t size_bytes) {
        spares_.push_front({std::move(allocation), size_bytes});
        total_bytes_ += size_bytes;
        while (total_bytes_ > max_total_bytes_ || spares_.size() > max_count) drop_oldest();
    }

    /// False if it is empty.
    bool drop_oldest() {
        if (spares_.empty()) return false;
        total_bytes_ -= spares_.back().size_bytes;
        spares_.pop_back();
        return true;
    }

private:
    struct Spare {
        std::unique_ptr<Allocation> allocation;
        std::uint64_t size_bytes = 0;
    };

    static constexpr std::size_t max_count = 64;

    std::uint64_t max_total_bytes_;
    std::deque<Spare> spares_;  ///< The latest first.
    std::uint64_t total_bytes_ = 0;
};

}  // namespace yoke::runtime
