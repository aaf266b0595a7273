#pragma once

#include <condition_variable>
#include <thread>

#include "runtime/members/execution.hpp"
#include "runtime/memory/allocation_pool.hpp"

namespace yoke::runtime {

class Ledger;

/// An allocation, which counts against its member's capacity until the lease and the work noted in
/// it have both ended. It may be empty. Whoever holds one outside a Storage must not lock a ledger.
class Lease {
public:
    Lease() = default;
    /// For a view, or for host memory: neither takes any of the member's own.
    explicit Lease(std::unique_ptr<Allocation> uncharged) : allocation_(std::move(uncharged)) {}
    Lease(Lease&&) noexcept = default;
    Lease& operator=(Lease&& other) noexcept;
    ~Lease() { end(); }

    explicit operator bool() const { return allocation_ != nullptr; }
    Allocation& operator*() const { return *allocation_; }
    Allocation* get() const { return allocation_.get(); }

    /// For work on the allocation that may still be running when the lease ends.
    void note_use(const Ticket& ticket) { users_.add(ticket); }

private:
    friend class Ledger;

    void end() noexcept;

    std::unique_ptr<Allocation> allocation_;
    Ledger* ledger_ = nullptr;
    AllocationPool* pool_ = nullptr;  ///< Where it may go afterwards.
    std::uint64_t charged_bytes_ = 0;
    Tickets users_;
    std::optional<Ticket> cleared_;  ///< The fill of its padding.
};

/// Hands out one member's own memory, and never more than its capacity. It evicts nothing: when
/// there is no free room it gives an empty lease. Any thread may use it.
///
/// A driver that refuses an allocation lowers the capacity for a while.
class Ledger {
public:
    /// Kernels run a little past a buffer's end, so every allocation has this many zeros after it.
    static constexpr std::uint64_t padding_bytes = 4096;

    /// Streams' slots are kept apart from other spares, since they are large and soon reused.
    enum class Purpose : std::uint8_t { buffer, slot };

    explicit Ledger(Member& member);

    std::uint64_t capacity_bytes() const;
    /// What allocate() takes of the capacity.
    std::uint64_t cost_bytes(std::uint64_t size_bytes) const;
    /// What could be allocated with no eviction, by a caller that may wait for work in flight.
    std::uint64_t room_bytes();

    /// The contents are undefined. It waits for released memory if the execution may block.
    Lease allocate(std::uint64_t size_bytes, const Execution& execution,
                   Purpose purpose = Purpose::buffer);

    /// For whatever else takes up to `size_bytes` of the member's memory. `make` may return null.
    Lease charge(std::uint64_t size_bytes, const Execution& execution,
                 const std::function<std::unique_ptr<Allocation>()>& make);

    /// At least that many bytes for kernels of the execution's lane, which may wait for released
    /// memory. The lane runs in order, so it can have its last ones again while they are in use.
    Lease take_scratch(std::uint64_t size_bytes, const Execution& execution);
    /// Keeps it for that lane, for as long as nothing else needs the room.
    void keep_scratch(Lease lease, const Ticket& last_use);

    /// Waits until some lease ends, but only for a moment.
    void wait_briefly();

    /// Makes all free room the calling thread's, so that nobody takes what it evicts for. Lock
    /// ledgers in the members' order, and with no storage locked.
    void lock();
    void unlock();

private:
    friend class Lease;

    struct Released {
        std::uint64_t size_bytes = 0;
        Tickets users;
    };

    struct Scratch {
        std::unique_ptr<Allocation> allocation;
        std::uint64_t size_bytes = 0;
        Ticket last_use;
    };

    std::uint64_t used_bytes() const;
    bool drop_oldest_scratch();
    bool reserve(std::uint64_t size_bytes, bool may_block);
    bool is_another_threads() const;
    std::uint64_t free_room() const;
    void lower_capacity(std::uint64_t size_bytes);
    void forget_finished();
    void take_back(Lease& lease);

    Member& member_;
    std::uint64_t full_capacity_bytes_;
    std::atomic<std::uint64_t> lowered_capacity_bytes_{0};
    std::atomic<std::uint64_t> lowered_until_ns_{0};

    std::mutex claim_mutex_;
    std::atomic<std::thread::id> claimant_;

    std::mutex mutex_;
    std::condition_variable lease_ended_;
    std::uint64_t leased_bytes_ = 0;
    AllocationPool spare_buffers_{64 << 20};
    AllocationPool spare_slots_{std::uint64_t{2} << 30};
    std::deque<Scratch> scratch_;  ///< The latest last.
    std::uint64_t scratch_bytes_ = 0;
    std::deque<Released> in_flight_;  ///< A driver frees these only when their work has ended.
    std::uint64_t in_flight_bytes_ = 0;
    std::size_t next_sweep_count_ = 0;
};

Ledger& ledger_of(Member& member);

/// Fills a range of a member's own memory with zeros, through `submit(operation::Fill)`.
void clear_range(Allocation& allocation, scheduler::Range range, auto&& submit) {
    // A wide pattern is several times quicker, but needs an aligned range.
    static constexpr std::array<std::byte, 16> zeros{};
    const std::uint64_t width = std::uint64_t{1}
                                << std::countr_zero(range.begin | range.end | zeros.size());
    submit(operation::Fill{allocation, range, std::span(zeros).first(width)});
}

}  // namespace yoke::runtime
