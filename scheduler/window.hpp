#pragma once

#include <optional>

#include "scheduler/block.hpp"

/// Windows: the parts of buffers that a member holds when it has no room for all.
namespace yoke::scheduler {

/// What one member can be asked for.
struct MemoryBudget {
    std::uint64_t total_bytes = 0;
    std::uint64_t max_allocation_bytes = 0;
    std::uint64_t padding_bytes = 0;    ///< Each allocation takes this much more.
    std::uint64_t alignment_bytes = 1;  ///< Linear windows start at multiples of this.

    std::uint64_t cost_of(std::uint64_t size_bytes) const {
        return size_bytes == 0 ? 0 : size_bytes + padding_bytes;
    }
    Range aligned(Range range) const {
        return {range.begin / alignment_bytes * alignment_bytes, range.end};
    }
    bool operator==(const MemoryBudget&) const = default;
};

/// The smallest range that covers both. Either may be empty.
Range hull(Range a, Range b);

/// One buffer's case for a window that stays on the member between launches.
struct WindowRequest {
    std::uint64_t buffer_bytes = 0;
    Range needed;  ///< Empty for no window.
    Range held;    ///< The window that it has now.
};

/// A window for each request, or nothing if even the smallest do not fit.
///
/// Changing a window sends its contents through the host. So windows that serve are kept, and new
/// ones leave room for the need to shift. They are whole buffers if those fit in `free_bytes`.
std::optional<std::vector<Range>> choose_windows(std::span<const WindowRequest> requests,
                                                 const MemoryBudget& budget,
                                                 std::uint64_t free_bytes);

/// `rows` pieces of a buffer, `pitch_bytes` apart there, that a slot holds with no gaps. A linear
/// window has one. The first may begin before the buffer does.
struct SlotWindow {
    std::int64_t origin = 0;
    std::uint64_t width_bytes = 0;
    std::uint64_t pitch_bytes = 0;
    std::uint64_t rows = 1;

    std::uint64_t size_bytes() const { return width_bytes * rows; }
    bool operator==(const SlotWindow&) const = default;
};

/// Both cover the region, and keep each byte's offset modulo `alignment_bytes`, a power of two. The
/// second is smaller where the region is made of evenly spaced pieces.
SlotWindow linear_window(const Region& region, std::uint64_t alignment_bytes);
SlotWindow pitched_window(const Region& region, std::uint64_t alignment_bytes);

/// The copies of a region that the window covers. Their other end is the whole buffer.
std::vector<Block> blocks_through(const SlotWindow& window, const Region& region);

}  // namespace yoke::scheduler
