#pragma once

#include <memory>
#include <string_view>

#include "scheduler/split.hpp"

namespace yoke::scheduler {

inline constexpr std::string_view too_short_to_split = "it is too short to gain from a split";
inline constexpr std::string_view no_other_member = "no other member can run it";

/// Members in the order of their slabs, each with its part of them. The parts add up to one.
using Partition = std::vector<MemberWeight>;

struct PiecePlan;

/// What tells a kernel's launches apart. Those within a factor of two in both are learnt as one.
struct LaunchKey {
    std::uint64_t work_items = 1;
    std::uint64_t buffer_bytes = 0;

    using SizeClass = std::pair<int, int>;
    SizeClass size_class() const {
        return {std::bit_width(work_items), std::bit_width(buffer_bytes)};
    }
    std::uint64_t hash() const { return work_items * 0x9e3779b97f4a7c15 ^ buffer_bytes; }
};

/// How `auto` wants a launch to run: in `pieces` if there are any, else by `split`, else whole.
struct Choice {
    MemberId member{};  ///< For a whole launch, and for one whose pieces or shares are refused.
    std::shared_ptr<const Split> split;
    std::shared_ptr<const Partition> partition;  ///< That the split was planned with.
    std::shared_ptr<const PiecePlan> pieces;

    std::string_view whole_reason;
    std::shared_ptr<const Split>
        refusal;  ///< Holds the reason's text, if that is about the kernel.

    double run_seconds = 0;    ///< Zero if there is no estimate.
    double delay_seconds = 0;  ///< Before it can start: moves, and other queues' commands.
    double cold_seconds = 0;   ///< For its LaunchTiming.
    bool wants_timing = false;
    /// So many launches like it may go the same way unasked, while their data stays in place.
    unsigned repeats = 0;
};

enum class Readiness : std::uint8_t { ready, preparing, unable };

}  // namespace yoke::scheduler
