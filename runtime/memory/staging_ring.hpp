#pragma once

#include <span>

#include "runtime/members/member.hpp"
#include "runtime/support/host_memory.hpp"

namespace yoke::runtime {

/// Pinned slots through which ordinary memory reaches a member: threads copy one slice while the
/// link carries another. Both calls return when the data has arrived. One thread at a time.
class StagingRing {
public:
    static constexpr std::uint64_t slot_bytes = 8 << 20;
    static constexpr std::size_t slot_count = 4;

    StagingRing(Member& member, Lane& lane);

    void upload(Allocation& target, std::span<const scheduler::Block> blocks,
                const std::byte* host);
    void download(Allocation& source, std::span<const scheduler::Block> blocks, std::byte* host);

private:
    std::byte* slot(std::size_t slice) const {
        return memory_.data() + slice % slot_count * slot_bytes;
    }

    Lane& lane_;
    HostMemory memory_;
    std::unique_ptr<Allocation> pin_;
};

}  // namespace yoke::runtime
