#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "runtime/members/execution.hpp"
#include "runtime/members/team.hpp"
#include "runtime/memory/link.hpp"
#include "runtime/support/host_memory.hpp"
#include "scheduler/region_map.hpp"

namespace yoke::runtime {

/// A buffer's bytes, shared with its sub-buffers: a copy in each memory that has needed one, and a
/// record of which copies are current.
///
/// The record describes the buffer as it will be once all that has been submitted has run. Hold a
/// StorageLock for everything that can change, but host_copy() and unfinished_users().
class Storage {
public:
    /// Kernels run a little past a buffer's end, so every copy that Yoke allocates has this after
    /// it.
    static constexpr std::uint64_t padding_bytes = 4096;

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

    /// Both make the copy on first use. Bytes of the host copy that nobody has written are zero.
    std::byte* host_copy();
    Allocation& allocation_on(Member& member, const Execution& execution);

    /// Lets the host copy travel to and from `member` without staging, if the driver can pin it.
    void pin_host_copy(Member& member);

    Tickets unfinished_users();

    bool has_host_copy() { return user_memory_ || own_host_copy_.peek(); }
    bool has_user_memory() const { return user_memory_ != nullptr; }
    bool is_pinned() const { return is_pinned_; }

    bool is_held_only_by(scheduler::Range range, scheduler::MemoryId memory) const {
        return holders.uniform(range) == scheduler::MemorySet(memory);
    }
    void note_copied(const scheduler::Region& region, scheduler::MemoryId memory);
    void note_written(const scheduler::Region& region, scheduler::MemoryId memory) {
        holders.assign(region, scheduler::MemorySet(memory));
    }

    /// The memories that hold each byte's current value; never none.
    scheduler::RegionMap<scheduler::MemorySet> holders;
    /// Where each byte was last needed, which is the best guess at where it will be next.
    scheduler::RegionMap<scheduler::MemberId> last_user;

    /// Everything submitted that uses the buffer. Bytes move between memories only after it.
    Tickets users;
    /// Fills and moves that the application knows nothing of, and so cannot order its commands by.
    Tickets settling;

    /// The application's own transfers that run with the lock released.
    std::atomic<unsigned> transfers_under_way{0};
    /// While the application has the host copy mapped, no other bytes may pass through it.
    unsigned open_maps = 0;
    bool was_ever_mapped = false;

private:
    friend class StorageLock;

    const Team& team_;
    std::uint64_t size_bytes_;
    std::byte* user_memory_;
    std::unique_ptr<const ImageShape> image_;
    std::mutex mutex_;
    Lazy<std::unique_ptr<HostMemory>> own_host_copy_;
    std::optional<Pin> pin_;
    std::atomic<bool> is_pinned_{false};
    bool pin_was_refused_ = false;
    std::vector<std::unique_ptr<Allocation>> allocations_;  ///< By member index.
};

/// Holds some buffers for one command, which then comes after their settling work.
class StorageLock {
public:
    /// `storages` must be distinct, in rising order of address, and outlive the lock. Holds none if
    /// one is busy and the execution may not block.
    StorageLock(std::span<Storage* const> storages, Execution& execution);
    StorageLock(const StorageLock&) = delete;
    StorageLock& operator=(const StorageLock&) = delete;
    ~StorageLock() { unlock(); }

    explicit operator bool() const { return held_ == storages_.size(); }
    void unlock();

private:
    std::span<Storage* const> storages_;
    std::size_t held_ = 0;
};

/// Fills a range of a member's own memory with zeros, through `submit(operation::Fill)`.
void clear_range(Allocation& allocation, scheduler::Range range, auto&& submit) {
    // A wide pattern is several times quicker, but needs an aligned range.
    static constexpr std::array<std::byte, 16> zeros{};
    const std::uint64_t width = std::uint64_t{1}
                                << std::countr_zero(range.begin | range.end | zeros.size());
    submit(operation::Fill{allocation, range, std::span(zeros).first(width)});
}

}  // namespace yoke::runtime
