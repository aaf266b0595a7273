#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "runtime/members/execution.hpp"
#include "runtime/members/team.hpp"
#include "runtime/memory/ledger.hpp"
#include "runtime/memory/link.hpp"
#include "runtime/support/host_memory.hpp"
#include "scheduler/auto/affinity.hpp"
#include "scheduler/region_map.hpp"

namespace yoke::runtime {

/// A buffer's bytes, shared with its sub-buffers: a copy in each memory that has needed one, and a
/// record of which copies are current. A member's copy may be of one range only, its *window*.
///
/// The record describes the buffer as it will be once all that has been submitted has run. Hold a
/// StorageLock for everything that can change, unless it says otherwise.
class Storage {
public:
    /// `user_memory`, if there is any, is the host copy and holds the first contents.
    Storage(const Team& team, std::uint64_t size_bytes, std::byte* user_memory);
    /// For an image that is not made from a buffer.
    Storage(const Team& team, const ImageShape& image, std::byte* user_memory);

    ~Storage();

    const Team& team() const { return team_; }
    std::uint64_t size_bytes() const { return size_bytes_; }
    /// Null for a buffer. With a shape, a member's copy may be an image of its driver's, and the
    /// bytes between rows are not ours to write.
    const ImageShape* image() const { return image_.get(); }

    /// The memory that `member` uses for this buffer.
    scheduler::MemoryId memory_of(Member& member) const;

    /// Made on first use, and needs no lock. Bytes that nobody has written are zero.
    std::byte* host_copy();

    /// The bytes that the member's copy has room for: none if it has none, and all if it works on
    /// the host copy.
    scheduler::Range window_on(Member& member) const;

    /// Operations address it by the buffer's offsets. If the member has no copy it gets a whole
    /// one, and it is an ApiError if there is no free room for that.
    Allocation& allocation_on(Member& member, const Execution& execution);

    /// Gives a member with no copy one of `window`, which starts at a multiple of its alignment and
    /// is all of an image. False if there is no free room.
    [[nodiscard]] bool make_window(Member& member, scheduler::Range window,
                                   const Execution& execution);

    /// Whether a command other than a launch should work on `range` in the member's memory. A
    /// buffer gets a whole copy for that if there is free room, unless launches have had none.
    [[nodiscard]] bool finds_room(Member& member, scheduler::Range range,
                                  const Execution& execution);

    /// Empties the view when the member's copy goes.
    void tie_view(Member& member, const std::shared_ptr<Lease>& view);

    /// Forgets the member's copy. Bytes that it alone held are then taken to be on the host.
    void drop_window(Member& member);

    /// These need no lock.
    bool takes_room_on(const Member& member) const {
        return (charged_members_ >> member.index() & 1) != 0;
    }
    std::uint64_t last_use() const { return last_use_.load(std::memory_order_relaxed); }

    /// Lets the host copy travel to and from `member` without staging, if the driver can pin it.
    void pin_host_copy(Member& member);

    /// Both take the lock themselves. After the second, nothing is ever written to the host copy.
    Tickets unfinished_users();
    Tickets abandon();
    bool is_abandoned() const { return is_abandoned_; }

    bool has_host_copy() { return user_memory_ || own_host_copy_.peek(); }
    bool has_user_memory() const { return user_memory_ != nullptr; }
    bool is_pinned() const { return is_pinned_; }

    bool is_held_only_by(scheduler::Range range, scheduler::MemoryId memory) const {
        return holders.uniform(range) == scheduler::MemorySet(memory) && is_intact();
    }
    void note_copied(const scheduler::Region& region, scheduler::MemoryId memory);
    void note_written(const scheduler::Region& region, scheduler::MemoryId memory) {
        holders.assign(region, scheduler::MemorySet(memory));
        if (!region.empty()) ++version;
        if (!is_intact()) lost_ = subtract(lost_, region);
    }

    /// A byte whose only copy went with a member is *lost* until it is written again. The record
    /// has it on the host meanwhile, so whoever reads bytes must call require_intact().
    bool is_intact() const { return lost_.empty(); }
    /// Throws LossError.
    void require_intact(const scheduler::Region& region) const;
    void note_lost(const scheduler::Region& region);
    /// That memory's bytes are not to be trusted. Those that no other memory holds are lost.
    void note_spoilt(const scheduler::Region& region, scheduler::MemoryId memory);
    /// For work of a driver's that writes to the host copy, which is spoilt if that fails.
    void note_host_write(const Ticket& ticket, scheduler::Range range);
    /// For a copy, fill or whole launch, which may have been working on the host copy.
    void note_write(const Ticket& ticket, scheduler::Range range);

    struct Record {
        scheduler::RegionMap<scheduler::MemorySet> holders;
        scheduler::Region lost;
    };
    Record record() const { return {holders, lost_}; }
    /// Goes back to what was recorded for all but `kept`, less the members that are lost by now.
    void restore(const Record& earlier, const scheduler::Region& kept);

    /// Never reused, unlike an address.
    std::uint64_t serial() const { return serial_; }
    /// Changes whenever the contents may have.
    std::uint64_t version = 0;

    /// The memories that hold each byte's current value; never none.
    scheduler::RegionMap<scheduler::MemorySet> holders;
    /// Where each byte was last needed, which is the best guess at where it will be next.
    scheduler::RegionMap<scheduler::MemberId> last_user;
    scheduler::Affinity affinity;
    unsigned lane_slots_seen = 0;  ///< A bit for each whose commands have locked it.

    /// Everything submitted that uses the buffer. Bytes move between memories only after it.
    Tickets users;
    /// Fills and moves that the application knows nothing of, and so cannot order its commands by.
    Tickets settling;

    /// The application's own transfers that run with the lock released.
    std::atomic<unsigned> transfers_under_way{0};
    /// While the application has the host copy mapped, no other bytes may pass through it.
    unsigned open_maps = 0;
    bool was_ever_mapped = false;
    /// What the application may be writing through open maps, which no eviction may overwrite.
    std::vector<scheduler::Region> mapped_for_writing;
    /// It has been evicted or streamed, so it would most likely only be in the way on a member.
    bool was_crowded_out = false;

    /// Without the lock. The timing is dropped if another command holds it.
    void note_if_idle(const scheduler::TimedCopies& copy) {
        const std::unique_lock lock(mutex_, std::try_to_lock);
        if (lock) affinity.copies += copy;
    }

private:
    friend class StorageLock;

    struct Replica {
        Lease lease;
        scheduler::Range window;
        std::vector<std::weak_ptr<Lease>> views;
    };

    struct HostWrite {
        Ticket ticket;
        scheduler::Range range;
    };

    void forget_lost_members();
    Replica& replica_on(const Member& member);
    Lease allocate_window(Member& member, scheduler::Range window, const Execution& execution);

    inline static std::atomic<std::uint64_t> next_serial_{1};
    std::uint64_t serial_ = next_serial_.fetch_add(1, std::memory_order_relaxed);
    const Team& team_;
    std::uint64_t size_bytes_;
    std::byte* user_memory_;
    std::unique_ptr<const ImageShape> image_;
    std::mutex mutex_;
    Lazy<std::unique_ptr<HostMemory>> own_host_copy_;
    std::optional<Pin> pin_;
    std::atomic<bool> is_pinned_{false};
    bool pin_was_refused_ = false;
    std::vector<Replica> replicas_;  ///< By member index.
    std::atomic<std::uint64_t> charged_members_{
        0};  ///< A bit for each member with a copy of its own.
    std::atomic<std::uint64_t> last_use_{0};
    bool is_resident_ = false;
    bool is_abandoned_ = false;
    scheduler::Region lost_;
    std::vector<HostWrite> host_writes_;  ///< One for each lane.
    std::uint64_t forgotten_members_ = 0;
};

/// Holds some buffers for one command, which then comes after their settling work.
class StorageLock {
public:
    /// `storages` must be distinct, in rising order of address, and outlive the lock. Holds none if
    /// one is busy and the execution may not block.
    StorageLock(std::span<Storage* const> storages, Execution& execution);
    /// For one who only changes the record. It may block.
    explicit StorageLock(std::span<Storage* const> storages);
    StorageLock(const StorageLock&) = delete;
    StorageLock& operator=(const StorageLock&) = delete;
    ~StorageLock() { unlock(); }

    explicit operator bool() const { return held_ == storages_.size(); }
    void unlock();

private:
    std::span<Storage* const> storages_;
    std::size_t held_ = 0;
};

}  // namespace yoke::runtime
