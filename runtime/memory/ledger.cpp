#include "runtime/memory/ledger.hpp"

#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/process.hpp"

namespace yoke::runtime {
namespace {

/// Another process may have taken the memory, and may give it back.
constexpr std::uint64_t lowering_lasts_ns = 60'000'000'000;
constexpr std::size_t quick_sweep_count = 32;
constexpr std::size_t max_scratch_count = 16;
constexpr std::uint64_t max_scratch_bytes = std::uint64_t{2} << 30;

bool is_for_lack_of_memory(cl_int code) {
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
           code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;
}

}  // namespace

Lease& Lease::operator=(Lease&& other) noexcept {
    end();
    allocation_ = std::move(other.allocation_);
    ledger_ = other.ledger_;
    pool_ = other.pool_;
    charged_bytes_ = other.charged_bytes_;
    users_ = std::move(other.users_);
    cleared_ = std::move(other.cleared_);
    return *this;
}

void Lease::end() noexcept {
    if (allocation_ && ledger_ && !drivers_are_gone()) ledger_->take_back(*this);
    allocation_.reset();
}

Ledger::Ledger(Member& member)
    : member_(member), full_capacity_bytes_(capacity_of(member.profile(), member.options())) {}

std::uint64_t Ledger::capacity_bytes() const {
    const std::uint64_t until_ns = lowered_until_ns_;
    return until_ns != 0 && host_time_ns() < until_ns ? lowered_capacity_bytes_.load()
                                                      : full_capacity_bytes_;
}

void Ledger::lower_capacity(std::uint64_t size_bytes) {
    lowered_capacity_bytes_ = std::min(size_bytes, capacity_bytes());
    lowered_until_ns_ = host_time_ns() + lowering_lasts_ns;
    member_.health().report(fmt::format("{} refused an allocation, and is taken to have {} bytes",
                                        member_.name(), capacity_bytes()));
}

std::uint64_t Ledger::cost_bytes(std::uint64_t size_bytes) const {
    return std::min(size_bytes + padding_bytes,
                    std::max(member_.profile().max_allocation_bytes, size_bytes));
}

std::uint64_t Ledger::free_room() const {
    const std::uint64_t capacity = capacity_bytes();
    return capacity - std::min(leased_bytes_, capacity);
}

std::uint64_t Ledger::room_bytes() {
    const std::scoped_lock lock(mutex_);
    return free_room();
}

bool Ledger::is_another_threads() const {
    const std::thread::id claimant = claimant_;
    return claimant != std::thread::id() && claimant != std::this_thread::get_id();
}

void Ledger::forget_finished() {
    std::erase_if(in_flight_, [this](Released& released) {
        released.users.drop_known_done();
        released.users.drop_failed();
        if (released.users.empty()) in_flight_bytes_ -= released.size_bytes;
        return released.users.empty();
    });
    next_sweep_count_ = 2 * in_flight_.size();
}

std::uint64_t Ledger::used_bytes() const {
    return leased_bytes_ + spare_buffers_.total_bytes() + spare_slots_.total_bytes() +
           scratch_bytes_ + in_flight_bytes_;
}

bool Ledger::drop_oldest_scratch() {
    if (scratch_.empty()) return false;
    const Scratch& oldest = scratch_.front();
    in_flight_.emplace_back(Released{oldest.size_bytes}).users.add(oldest.last_use);
    in_flight_bytes_ += oldest.size_bytes;
    scratch_bytes_ -= oldest.size_bytes;
    scratch_.pop_front();
    return true;
}

bool Ledger::reserve(std::uint64_t size_bytes, bool may_block) {
    std::unique_lock lock(mutex_);
    const auto used_after = [&] { return used_bytes() + size_bytes; };
    std::atomic<std::uint64_t>& peak = member_.counters().peak_bytes;
    while (!is_another_threads() && size_bytes <= free_room()) {
        if (used_after() > capacity_bytes() || in_flight_.size() <= quick_sweep_count)
            forget_finished();
        if (used_after() <= capacity_bytes()) {
            peak = std::max(peak.load(), used_after());
            leased_bytes_ += size_bytes;
            return true;
        }
        if (spare_buffers_.drop_oldest() || spare_slots_.drop_oldest() || drop_oldest_scratch())
            continue;
        if (!may_block || in_flight_.empty()) break;
        Tickets oldest = in_flight_.front().users;
        lock.unlock();
        oldest.wait();
        lock.lock();
    }
    return false;
}

Lease Ledger::charge(std::uint64_t size_bytes, const Execution& execution,
                     const std::function<std::unique_ptr<Allocation>()>& make) {
    Lease lease;
    while (reserve(size_bytes, execution.options().may_block)) {
        std::exception_ptr failure;
        bool was_refused = false;
        try {
            lease.allocation_ = make();
        } catch (...) {
            was_refused = is_for_lack_of_memory(current_error().code()) && !member_.is_lost();
            if (!was_refused) failure = std::current_exception();
        }
        if (lease) break;

        const std::scoped_lock lock(mutex_);
        leased_bytes_ -= size_bytes;
        lease_ended_.notify_all();
        if (failure) std::rethrow_exception(failure);
        if (!was_refused) break;
        // The truth lies somewhere within the refused bytes.
        lower_capacity(used_bytes() + size_bytes / 4 * 3);
    }
    lease.ledger_ = this;
    lease.charged_bytes_ = size_bytes;
    return lease;
}

Lease Ledger::allocate(std::uint64_t size_bytes, const Execution& execution, Purpose purpose) {
    if (size_bytes > member_.profile().max_allocation_bytes) return {};
    AllocationPool& pool = purpose == Purpose::slot ? spare_slots_ : spare_buffers_;
    const std::uint64_t padded_bytes = cost_bytes(size_bytes);
    Lease lease;
    if (const std::scoped_lock lock(mutex_); !is_another_threads()) {
        lease.allocation_ = pool.take(padded_bytes);
        if (lease) leased_bytes_ += padded_bytes;
    }
    if (!lease) {
        std::optional<Ticket> cleared;
        lease = charge(padded_bytes, execution, [&] {
            std::unique_ptr<Allocation> allocation = member_.allocate(padded_bytes);
            if (padded_bytes == size_bytes) return allocation;
            // This also makes a driver that allocates on first use fail here.
            clear_range(*allocation, {size_bytes, padded_bytes}, [&](const Operation& fill) {
                cleared = execution.lane_on(member_).submit(fill);
            });
            return allocation;
        });
        lease.cleared_ = std::move(cleared);
    }
    lease.ledger_ = this;
    lease.charged_bytes_ = padded_bytes;
    // Only with all its padding does the padded size tell where the zeros are.
    if (padded_bytes == size_bytes + padding_bytes) lease.pool_ = &pool;
    return lease;
}

Lease Ledger::take_scratch(std::uint64_t size_bytes, const Execution& execution) {
    const Lane* lane = &execution.lane_on(member_);
    if (const std::scoped_lock lock(mutex_); !is_another_threads()) {
        auto best = scratch_.end();
        for (auto kept = scratch_.begin(); kept != scratch_.end(); ++kept) {
            if (kept->last_use.lane == lane && kept->size_bytes >= cost_bytes(size_bytes) &&
                (best == scratch_.end() || kept->size_bytes < best->size_bytes))
                best = kept;
        }
        if (best != scratch_.end()) {
            Lease lease(std::move(best->allocation));
            lease.ledger_ = this;
            lease.charged_bytes_ = best->size_bytes;
            lease.note_use(best->last_use);
            leased_bytes_ += best->size_bytes;
            scratch_bytes_ -= best->size_bytes;
            scratch_.erase(best);
            return lease;
        }
    }
    Execution::Options options = execution.options();
    options.may_block = true;
    Tickets none;
    return allocate(size_bytes, Execution(none, options));
}

void Ledger::keep_scratch(Lease lease, const Ticket& last_use) {
    const std::scoped_lock lock(mutex_);
    scratch_.push_back({std::move(lease.allocation_), lease.charged_bytes_, last_use});
    leased_bytes_ -= lease.charged_bytes_;
    scratch_bytes_ += lease.charged_bytes_;
    while (scratch_.size() > max_scratch_count || scratch_bytes_ > max_scratch_bytes)
        drop_oldest_scratch();
    lease_ended_.notify_all();
}

void Ledger::take_back(Lease& lease) {
    const std::uint64_t size_bytes = lease.charged_bytes_;
    if (lease.cleared_) lease.users_.add(*lease.cleared_);
    lease.users_.drop_known_done();
    lease.users_.drop_failed();
    const bool is_kept = lease.users_.empty() && lease.pool_ &&
                         lease.pool_->would_keep(size_bytes) && !member_.is_lost();
    if (!is_kept) lease.allocation_.reset();

    const std::scoped_lock lock(mutex_);
    leased_bytes_ -= size_bytes;
    if (is_kept) {
        lease.allocation_->set_origin(0);
        lease.pool_->give(std::move(lease.allocation_), size_bytes);
    } else if (!lease.users_.empty()) {
        if (in_flight_.size() >= next_sweep_count_) forget_finished();
        in_flight_.push_back({size_bytes, std::move(lease.users_)});
        in_flight_bytes_ += size_bytes;
    }
    lease_ended_.notify_all();
}

void Ledger::wait_briefly() {
    std::unique_lock lock(mutex_);
    lease_ended_.wait_for(lock, std::chrono::milliseconds(1));
}

void Ledger::lock() {
    claim_mutex_.lock();
    claimant_ = std::this_thread::get_id();
}

void Ledger::unlock() {
    claimant_ = std::thread::id();
    claim_mutex_.unlock();
}

Ledger& ledger_of(Member& member) {
    static auto* const ledgers =
        new std::array<Lazy<std::unique_ptr<Ledger>>, scheduler::max_members>;
    return *(*ledgers)[member.index()].get([&] { return std::make_unique<Ledger>(member); });
}

}  // namespace yoke::runtime
