#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "runtime/members/lane.hpp"

namespace yoke::runtime {

/// The host memory that one member's unfinished reads will fill. NVIDIA's driver (580) copies a
/// small write's source when it is enqueued, so a write from such memory must wait on the host.
/// Any thread may use it.
class PendingReads {
public:
    void add(const Ticket& ticket, const scheduler::Block& block, const std::byte* host) {
        const scheduler::Range range = host_range(block, host);
        const std::scoped_lock lock(mutex_);
        std::erase_if(reads_, [](const Read& read) {
            return read.ticket.is_known_done() || read.ticket.has_failed();
        });
        const auto same_lane = [&](const Read& read) { return read.ticket.lane == ticket.lane; };
        const auto merged =
            reads_.size() < max_listed ? reads_.end() : std::ranges::find_if(reads_, same_lane);
        if (merged == reads_.end())
            return reads_.push_back({{ticket.lane, ticket.sequence}, range});
        merged->ticket.sequence = std::max(merged->ticket.sequence, ticket.sequence);
        merged->range = {std::min(merged->range.begin, range.begin),
                         std::max(merged->range.end, range.end)};
    }

    bool may_fill(std::span<const scheduler::Block> blocks, const std::byte* host) {
        if (blocks.empty()) return false;
        const scheduler::Range range{host_range(blocks.front(), host).begin,
                                     host_range(blocks.back(), host).end};
        const std::scoped_lock lock(mutex_);
        return std::ranges::any_of(reads_, [&](const Read& read) {
            return read.range.begin < range.end && range.begin < read.range.end &&
                   !read.ticket.is_known_done();
        });
    }

private:
    struct Read {
        Ticket ticket;
        scheduler::Range range;
    };

    /// Further reads widen an entry, so that a look-up stays quick.
    static constexpr std::size_t max_listed = 64;

    static scheduler::Range host_range(const scheduler::Block& block, const std::byte* host) {
        const scheduler::Range span = hull(block.extent, block.other);
        const auto base = reinterpret_cast<std::uintptr_t>(host);
        return {base + span.begin, base + span.end};
    }

    std::mutex mutex_;
    std::vector<Read> reads_;
};

}  // namespace yoke::runtime
