#pragma once

#include "scheduler/split.hpp"
#include "scheduler/window.hpp"

/// Cuts a share that is too large for its member into *slices*, which run there one after another.
namespace yoke::scheduler {

inline constexpr std::size_t max_slices = 1 << 17;

/// A range of a buffer that some arguments point into, and that no other argument overlaps.
struct Operand {
    std::size_t buffer = 0;
    Range range;
    /// What it takes to stay on the member for the whole share. Never empty.
    Range resident;
    bool must_stay = false;

    bool operator==(const Operand&) const = default;
};

/// Whether one touches bytes that the other writes.
bool interfere(const BufferAccess& a, const BufferAccess& b);

struct StreamRequest {
    const Share& share;
    std::span<const Operand> operands;
    MemoryBudget budget;
    /// As Share::accesses, for any box of the share's groups.
    std::function<std::vector<BufferAccess>(const GroupBox&)> accesses_of;
    /// By operand: the alignment that a pitched window must keep, or zero if it cannot have one.
    /// It is called only if linear windows do not fit.
    std::function<std::uint64_t(std::size_t)> pitched_alignment;
};

/// One filling of a slot. The blocks' other end is the host copy.
struct SlotLoad {
    std::size_t first_slice = 0;
    std::size_t end_slice = 0;
    SlotWindow window;
    std::vector<Block> uploads;    ///< Before the first of those slices.
    std::vector<Block> downloads;  ///< After the last.
};

/// How one operand reaches the member. Its loads take the slots in turn.
struct Passage {
    std::size_t slot_count = 0;  ///< Zero if it stays on the member.
    std::uint64_t slot_bytes = 0;
    bool is_pitched = false;
    std::vector<SlotLoad> loads;
};

/// Slices that run each of a share's groups once. Through slots they write apart, and none reads
/// what another writes.
struct StreamPlan {
    std::vector<GroupBox> slices;   ///< Empty if there is no way.
    std::vector<Passage> passages;  ///< By operand.
    std::vector<Range> resident;    ///< By buffer: the window for its operands that stay.
};

/// Prefers linear windows to pitched ones, and then slots enough for transfers to overlap slices.
/// Slices come in an order that reuses loads.
StreamPlan plan_stream(const StreamRequest& request);

}  // namespace yoke::scheduler
