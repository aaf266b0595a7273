#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scheduler/ids.hpp"
#include "scheduler/launch_shape.hpp"
#include "scheduler/sharing.hpp"

namespace yoke::scheduler {

struct MemberWeight {
    MemberId member{};
    double weight = 0;
    bool operator==(const MemberWeight&) const = default;
};

/// The footprints of a box of groups: one for each of the launch's buffers, always in one order.
using FootprintsOf = std::function<std::vector<BufferFootprint>(const GroupBox&)>;

struct BufferAccess {
    Region needed;   ///< Must be current in the member's memory before the share runs.
    Region written;  ///< Is current there alone afterwards, but for what is merged.
};

/// Stands for whichever member is free, in a queue.
inline constexpr MemberId any_member{255};

/// Some *slabs* of a launch, each one work-group thick, and who runs them.
struct Chunk {
    Range slabs;
    MemberId member = any_member;
    double seconds = 0;  ///< In a plan, a prediction or zero. Afterwards, the kernel's time.

    bool operator==(const Chunk&) const = default;
};

using Chunks = std::vector<Chunk>;

struct Share {
    MemberId member{};
    GroupBox groups;
    std::vector<BufferAccess> accesses;
};

/// Shares that run every group once and may run side by side, or why there are none.
struct Split {
    std::vector<Share> shares;
    std::string whole_reason;
    Sharing sharing;
    std::size_t axis = 0;  ///< That was cut.
    /// Each member takes, in order, the next share that is its own or anybody's. Otherwise each has
    /// one at most.
    bool is_queue = false;
};

GroupBox slabs_of(const GroupBox& all_groups, std::size_t axis, Range slabs);

/// Whether either may touch bytes that the other writes.
bool interact(const Share& one, const Share& other);

/// Divides `[0, count)` by weight, and returns each member's part: empty only for the lightest
/// members, when there are more members than things to share. Weights must be positive.
std::vector<Range> divide_by_weight(std::uint64_t count, std::span<const MemberWeight> weights);

/// Cuts a launch along the safe axis that balances best and keeps footprints smallest. Shares that
/// keep apart come before merges, and merges before speculation. A single weight gives one share of
/// everything. `buffer_names` are for the reason.
Split plan_split(const GroupBox& all_groups, std::span<const MemberWeight> weights,
                 const FootprintsOf& footprints_of, std::span<const std::string> buffer_names,
                 std::optional<std::size_t> only_axis = std::nullopt);

/// A queue of the chunks, or no shares if one may touch what another writes.
Split plan_queue(const GroupBox& all_groups, std::size_t axis, std::span<const Chunk> chunks,
                 const FootprintsOf& footprints_of);

}  // namespace yoke::scheduler
