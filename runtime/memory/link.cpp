#include "runtime/memory/link.hpp"

#include "runtime/support/error.hpp"

namespace yoke::runtime {

using scheduler::Block;

Pin::Pin(Link& link, std::byte* data, std::uint64_t size_bytes)
    : link_(link), wrapped_(link.member_.wrap_host(data, size_bytes)) {
    const std::scoped_lock lock(link_.pins_mutex_);
    entry_ = link_.pins_.emplace(data, data + size_bytes);
}

Pin::~Pin() {
    const std::scoped_lock lock(link_.pins_mutex_);
    link_.pins_.erase(entry_);
}

bool Link::is_best_left_to_member(std::span<const Block> blocks, const std::byte* host) {
    if (size_bytes(blocks) < staging_threshold_bytes) return true;
    // There is no link to a member on the host, which has a copy of its own only of some images and
    // unaligned memory. The engine copies on all its cores anyway.
    if (member_.profile().is_engine || member_.shares_host_memory()) return true;
    if (member_.profile().is_remote) return true;  // A socket gains nothing from pinned memory.
    const std::byte* begin = host + blocks.front().other.offset;
    const std::byte* end = host + hull(blocks.back().extent, blocks.back().other).end;

    const std::scoped_lock lock(pins_mutex_);
    const auto after = pins_.upper_bound(begin);
    return after != pins_.begin() && std::prev(after)->second >= end;
}

void Link::with_channel(std::uint64_t size_bytes, auto&& transfer) {
    Channel* channel = nullptr;
    for (Channel& candidate : channels_) {
        if (!channel && candidate.mutex.try_lock()) channel = &candidate;
    }
    if (!channel) {
        channel = &channels_[next_to_queue_at_++ % channels_.size()];
        channel->mutex.lock();
    }
    const std::scoped_lock lock(std::adopt_lock, channel->mutex);
    if (!channel->lane) channel->lane = member_.make_transfer_lane();
    const std::uint64_t start_ns = host_time_ns();
    try {
        transfer(*channel);
    } catch (...) {
        // What was submitted must not outlive the caller's memory, nor disturb the next transfer.
        channel->lane->finish();
        throw;
    }
    channel->lane->finish();
    member_.counters().link_rate.observe(static_cast<double>(size_bytes),
                                         to_seconds(host_time_ns() - start_ns));
}

StagingRing& Link::ring_of(Channel& channel) {
    if (!channel.ring) channel.ring = std::make_unique<StagingRing>(member_, *channel.lane);
    return *channel.ring;
}

void Link::upload(Allocation& target, std::span<const Block> blocks, const std::byte* host) {
    with_channel(size_bytes(blocks), [&](Channel& channel) {
        if (!is_best_left_to_member(blocks, host)) {
            return ring_of(channel).upload(target, blocks, host);
        }
        for (const Block& block : blocks)
            channel.lane->submit(operation::Write{target, block, host});
    });
}

void Link::download(Allocation& source, std::span<const Block> blocks, std::byte* host) {
    with_channel(size_bytes(blocks), [&](Channel& channel) {
        if (!is_best_left_to_member(blocks, host)) {
            return ring_of(channel).download(source, blocks, host);
        }
        for (const Block& block : blocks)
            channel.lane->submit(operation::Read{source, block, host});
    });
}

void Link::warm_up() {
    with_channel(0, [this](Channel& channel) { ring_of(channel); });
}

Link& link_to(Member& member) {
    static auto* const links = new std::array<Lazy<std::unique_ptr<Link>>, scheduler::max_members>;
    return *(*links)[member.index()].get([&] { return std::make_unique<Link>(member); });
}

}  // namespace yoke::runtime
