#pragma once

#include "runtime/memory/ledger.hpp"
#include "runtime/memory/storage.hpp"

namespace yoke::runtime {

/// A pristine copy of a range, kept on a member, so that the member can say what a share changed
/// without the range crossing the link. Hold the StorageLock. Every call may block.
class DevicePristine {
public:
    /// Ranges start, and are cut into chunks, at multiples of this.
    static constexpr std::uint64_t word_bytes = 16;

    /// Copies the member's bytes as they are now. Null where that would not pay, or cannot be done.
    static std::unique_ptr<DevicePristine> take(Storage& storage, scheduler::Range range,
                                                Member& member, const Execution& execution);

    /// A flag for each chunk of the range.
    std::vector<std::byte> changed_chunks(std::uint64_t chunk_bytes);

    /// Gives the member each cell in `region` that has changed in the host copy. False if it has no
    /// room for that.
    [[nodiscard]] bool take_changes_from_host(const scheduler::Region& region,
                                              std::uint64_t cell_bytes, const Execution& execution);

    DevicePristine(Storage& storage, scheduler::Range range, Lane& lane, Allocation& live,
                   Lease before, Lease flags)
        : storage_(storage),
          range_(range),
          lane_(lane),
          live_(live),
          before_(std::move(before)),
          flags_(std::move(flags)) {}

    /// The most chunks that a range may be cut into.
    static constexpr std::uint64_t max_chunks = 256;

private:
    void launch(MemberKernel& kernel, std::uint64_t items, std::uint64_t step_bytes,
                Allocation& last);

    Storage& storage_;
    scheduler::Range range_;
    Lane& lane_;
    Allocation& live_;
    Lease before_;
    Lease flags_;
};

}  // namespace yoke::runtime
