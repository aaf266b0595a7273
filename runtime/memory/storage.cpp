#include "runtime/memory/storage.hpp"

#include "runtime/memory/residents.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/process.hpp"

namespace yoke::runtime {

using scheduler::MemoryId;
using scheduler::MemorySet;
using scheduler::Range;

namespace {

/// Counts uses of storages. Threads may miss each other's counts, which only makes ties.
std::uint64_t next_use() {
    static std::atomic<std::uint64_t> clock{0};
    const std::uint64_t now = clock.load(std::memory_order_relaxed) + 1;
    clock.store(now, std::memory_order_relaxed);
    return now;
}

}  // namespace

Storage::Storage(const Team& team, std::uint64_t size_bytes, std::byte* user_memory)
    : holders(size_bytes, MemorySet(user_memory ? MemoryId::host : MemoryId::zeros)),
      last_user(size_bytes, team.lead_id),
      team_(team),
      size_bytes_(size_bytes),
      user_memory_(user_memory) {}

Storage::Storage(const Team& team, const ImageShape& image, std::byte* user_memory)
    : Storage(team, image.span_bytes(), user_memory) {
    image_ = std::make_unique<ImageShape>(image);
    last_user.assign(scheduler::Range{0, size_bytes_},
                     team.first_to_run(image, compiler::ImageAccess::read_only)->id());
}

Storage::~Storage() {
    if (drivers_are_gone()) return;
    if (is_resident_) residents().remove(*this);
    users.drop_known_done();
    for (const Ticket& ticket : users.list())
        replica_on(ticket.lane->member()).lease.note_use(ticket);
}

MemoryId Storage::memory_of(Member& member) const {
    // A driver lays an image out as it likes, and wraps no more than it would allocate.
    if (!member.profile().is_engine &&
        (image_ || size_bytes_ > member.profile().max_allocation_bytes)) {
        return scheduler::private_memory_of(member.id());
    }
    // CPU code uses aligned vector loads, so it cannot work on just any pointer of the user's.
    const bool is_aligned =
        !user_memory_ ||
        reinterpret_cast<std::uintptr_t>(user_memory_) % member.profile().alignment_bytes == 0;
    return is_aligned && member.shares_host_memory() ? MemoryId::host
                                                     : scheduler::private_memory_of(member.id());
}

std::byte* Storage::host_copy() {
    if (user_memory_) return user_memory_;
    const auto make = [this] {
        return std::make_unique<HostMemory>(size_bytes_ + Ledger::padding_bytes);
    };
    return own_host_copy_.get(make)->data();
}

Storage::Replica& Storage::replica_on(const Member& member) {
    if (replicas_.empty()) replicas_.resize(team_.members.size());
    return replicas_[member.index()];
}

Range Storage::window_on(Member& member) const {
    if (takes_room_on(member)) return replicas_[member.index()].window;
    return memory_of(member) == MemoryId::host ? Range{0, size_bytes_} : Range{};
}

Allocation& Storage::allocation_on(Member& member, const Execution& execution) {
    last_use_.store(next_use(), std::memory_order_relaxed);
    Lease& lease = replica_on(member).lease;
    if (lease) [[likely]]
        return *lease;

    if (memory_of(member) == MemoryId::host) {
        const std::uint64_t padded_bytes = ledger_of(member).cost_bytes(size_bytes_);
        lease = Lease(member.wrap_host(host_copy(), user_memory_ ? size_bytes_ : padded_bytes));
    } else {
        require(make_window(member, {0, size_bytes_}, execution), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "a member has no room for a buffer");
    }
    return *lease;
}

Lease Storage::allocate_window(Member& member, Range window, const Execution& execution) {
    Ledger& ledger = ledger_of(member);
    if (!image_ || !member.has_own_layout(*image_))
        return ledger.allocate(window.size(), execution);
    return ledger.charge(size_bytes_, execution, [&] { return member.allocate_image(*image_); });
}

bool Storage::make_window(Member& member, Range window, const Execution& execution) {
    Replica& replica = replica_on(member);
    assert(!replica.lease);
    if (!is_resident_) residents().add(*this);
    is_resident_ = true;
    replica.lease = allocate_window(member, window, execution);
    if (!replica.lease) return false;
    replica.lease.get()->set_origin(window.begin);
    replica.window = window;
    last_use_.store(next_use(), std::memory_order_relaxed);
    charged_members_ |= std::uint64_t{1} << member.index();
    return true;
}

bool Storage::finds_room(Member& member, Range range, const Execution& execution) {
    if (member.is_lost()) return false;
    const Range window = window_on(member);
    if (!window.empty()) return covers(window, range);
    return !was_crowded_out && make_window(member, {0, size_bytes_}, execution);
}

void Storage::tie_view(Member& member, const std::shared_ptr<Lease>& view) {
    std::vector<std::weak_ptr<Lease>>& views = replica_on(member).views;
    if (views.size() == views.capacity()) {
        std::erase_if(views, [](const auto& earlier) { return earlier.expired(); });
        views.reserve(2 * views.size());
    }
    views.push_back(view);
}

void Storage::drop_window(Member& member) {
    Replica& replica = replica_on(member);
    holders.update(replica.window, [memory = memory_of(member)](MemorySet all) {
        return all == MemorySet(memory) ? MemorySet(MemoryId::host) : all.without(memory);
    });
    for (const std::weak_ptr<Lease>& tied : replica.views) {
        if (const std::shared_ptr<Lease> view = tied.lock()) *view = {};
    }
    replica = {};
    charged_members_ &= ~(std::uint64_t{1} << member.index());
    was_crowded_out = true;
}

void Storage::pin_host_copy(Member& member) {
    if (pin_ || pin_was_refused_ || memory_of(member) == MemoryId::host) return;
    if (member.profile().is_remote) return;
    try {
        pin_.emplace(link_to(member), host_copy(), size_bytes_);
        is_pinned_ = true;
    } catch (const ApiError& error) {
        pin_was_refused_ = true;
        log(LogLevel::info, "{} bytes stay unpinned: {}", size_bytes_, error.what());
    }
}

Tickets Storage::unfinished_users() {
    const std::scoped_lock lock(mutex_);
    users.drop_known_done();
    return users;
}

Tickets Storage::abandon() {
    const std::scoped_lock lock(mutex_);
    is_abandoned_ = true;
    users.drop_known_done();
    return users;
}

void Storage::note_copied(const scheduler::Region& region, MemoryId memory) {
    for (const scheduler::Range& range : region.ranges()) {
        holders.update(range, [memory](MemorySet others) { return others.with(memory); });
    }
}

StorageLock::StorageLock(std::span<Storage* const> storages, Execution& execution)
    : storages_(storages) {
    for (Storage* storage : storages) {
        if (execution.options().may_block) {
            storage->mutex_.lock();
        } else if (!storage->mutex_.try_lock()) {
            unlock();
            return;
        }
        ++held_;
        storage->lane_slots_seen |= 1U << execution.options().lane_slot;
    }
    try {
        for (Storage* storage : storages) {
            if (storage->forgotten_members_ != Health::lost_members())
                storage->forget_lost_members();
            execution.come_after(storage->settling);
        }
    } catch (...) {
        unlock();
        throw;
    }
}

StorageLock::StorageLock(std::span<Storage* const> storages)
    : storages_(storages), held_(storages.size()) {
    for (Storage* storage : storages) storage->mutex_.lock();
}

void StorageLock::unlock() {
    while (held_ > 0) storages_[--held_]->mutex_.unlock();
}

}  // namespace yoke::runtime
