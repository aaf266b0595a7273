#include "runtime/memory/storage.hpp"

#include "runtime/memory/allocation_pool.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/process.hpp"

namespace yoke::runtime {

using scheduler::MemoryId;
using scheduler::MemorySet;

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
    users.drop_known_done();
    if (!users.empty() || drivers_are_gone()) return;
    for (std::size_t index = 0; index < allocations_.size(); ++index) {
        Member& member = *team_.members[index];
        if (!allocations_[index] || memory_of(member) == MemoryId::host) continue;
        if (allocations_[index]->image()) continue;
        pool_of(member).give(std::move(allocations_[index]), size_bytes_);
    }
}

MemoryId Storage::memory_of(Member& member) const {
    // A driver lays an image out as it likes.
    if (image_ && !member.profile().is_engine) return scheduler::private_memory_of(member.id());
    // CPU code uses aligned vector loads, so it cannot work on just any pointer of the user's.
    const bool is_aligned =
        !user_memory_ ||
        reinterpret_cast<std::uintptr_t>(user_memory_) % member.profile().alignment_bytes == 0;
    return is_aligned && member.shares_host_memory() ? MemoryId::host
                                                     : scheduler::private_memory_of(member.id());
}

std::byte* Storage::host_copy() {
    if (user_memory_) return user_memory_;
    const auto make = [this] { return std::make_unique<HostMemory>(size_bytes_ + padding_bytes); };
    return own_host_copy_.get(make)->data();
}

Allocation& Storage::allocation_on(Member& member, const Execution& execution) {
    allocations_.resize(team_.members.size());
    std::unique_ptr<Allocation>& slot = allocations_[member.index()];
    if (slot) return *slot;

    const std::uint64_t limit = std::max(member.profile().max_allocation_bytes, size_bytes_);
    const std::uint64_t padded_bytes = std::min(size_bytes_ + padding_bytes, limit);
    if (memory_of(member) == MemoryId::host) {
        slot = member.wrap_host(host_copy(), user_memory_ ? size_bytes_ : padded_bytes);
        return *slot;
    }
    if (image_) slot = member.allocate_image(*image_);
    if (!slot) slot = pool_of(member).take(size_bytes_);
    if (slot) return *slot;

    std::unique_ptr<Allocation> allocation = member.allocate(padded_bytes);
    if (padded_bytes > size_bytes_) {
        // This also makes a driver that allocates on first use fail here, before anything changes.
        clear_range(*allocation, {size_bytes_, padded_bytes},
                    [&](const Operation& fill) { execution.lane_on(member).submit(fill); });
    }
    slot = std::move(allocation);
    return *slot;
}

void Storage::pin_host_copy(Member& member) {
    if (pin_ || pin_was_refused_ || memory_of(member) == MemoryId::host) return;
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
    }
    try {
        for (Storage* storage : storages) execution.come_after(storage->settling);
    } catch (...) {
        unlock();
        throw;
    }
}

void StorageLock::unlock() {
    while (held_ > 0) storages_[--held_]->mutex_.unlock();
}

}  // namespace yoke::runtime
