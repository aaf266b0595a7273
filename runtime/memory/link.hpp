#pragma once

#include <array>
#include <map>
#include <mutex>
#include <span>

#include "runtime/memory/staging_ring.hpp"

namespace yoke::runtime {

class Link;

/// Keeps host memory pinned for one member. It must go before the memory does.
class Pin {
public:
    Pin(Link& link, std::byte* data, std::uint64_t size_bytes);
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin();

private:
    Link& link_;
    std::unique_ptr<Allocation> wrapped_;
    std::multimap<const std::byte*, const std::byte*>::iterator entry_;
};

/// Moves bytes between the host and one member's own memory, beside the member's other work. Any
/// thread may use it. At most two transfers run at once, which bounds the pinned memory.
class Link {
public:
    /// Drivers are as quick as staging below this.
    static constexpr std::uint64_t staging_threshold_bytes = 4 << 20;

    explicit Link(Member& member) : member_(member) {}

    /// Whether the member's own transfers would do as well as upload() and download().
    bool is_best_left_to_member(std::span<const scheduler::Block> blocks, const std::byte* host);

    /// Both return when the data has arrived. The blocks' other end is `host`.
    void upload(Allocation& target, std::span<const scheduler::Block> blocks,
                const std::byte* host);
    void download(Allocation& source, std::span<const scheduler::Block> blocks, std::byte* host);

    /// Pins the staging memory now, so that the first transfer need not.
    void warm_up();

private:
    friend class Pin;

    struct Channel {
        std::mutex mutex;
        std::unique_ptr<Lane> lane;
        std::unique_ptr<StagingRing> ring;
    };

    void with_channel(std::uint64_t size_bytes, auto&& transfer);
    StagingRing& ring_of(Channel& channel);

    Member& member_;
    std::array<Channel, 2> channels_;
    std::atomic<std::size_t> next_to_queue_at_{0};
    std::mutex pins_mutex_;
    std::multimap<const std::byte*, const std::byte*> pins_;  ///< Their ends, by their beginnings.
};

Link& link_to(Member& member);

}  // namespace yoke::runtime
