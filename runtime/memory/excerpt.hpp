#pragma once

#include "runtime/memory/storage.hpp"

namespace yoke::runtime {

/// Room on the host for another version of some of a buffer's bytes, at the buffer's own offsets.
/// Large ones take pages only where they are filled. Hold the StorageLock, with the buffer idle.
class Excerpt {
public:
    Excerpt(Storage& storage, scheduler::Range span)
        : storage_(storage),
          origin_(span.begin),
          memory_(std::make_unique<HostMemory>(span.size())) {}

    const std::byte* at(std::uint64_t offset) const { return memory_->data() + (offset - origin_); }

    void take_from_host_copy(const scheduler::Region& region);
    void take_from(Member& member, const scheduler::Region& region, const Execution& execution);

    /// Makes these the buffer's current bytes.
    void put_back(const scheduler::Region& region) const;

private:
    std::vector<scheduler::Block> blocks_for(const scheduler::Region& region) const;

    Storage& storage_;
    std::uint64_t origin_;
    std::unique_ptr<HostMemory> memory_;
};

/// Waits for every use of the buffer, with the region current in the host copy. May block.
void settle_on_host(Storage& storage, const scheduler::Region& region, Execution& execution);

}  // namespace yoke::runtime
