#pragma once

#include "scheduler/auto/affinity.hpp"
#include "scheduler/auto/choice.hpp"
#include "scheduler/auto/machine_costs.hpp"

namespace yoke::scheduler {

/// One of a launch's buffers, as it will be when the commands before have run.
struct BufferView {
    Range range;  ///< That the arguments span.
    bool may_be_written = true;
    const RegionMap<MemorySet>* holders = nullptr;
    Affinity* affinity = nullptr;
};

/// A launch as `auto` sees it. The runtime shows it real ones, and the simulator recorded ones. No
/// call waits for a compiler.
class LaunchView {
public:
    using Plan = std::shared_ptr<const Split>;

    virtual ~LaunchView() = default;

    GroupBox groups;
    double work_items = 1;
    std::span<const BufferView> buffers;  ///< In the order of a share's accesses.
    double now_seconds = 0;               ///< By any steady clock.
    std::string_view bar_to_splitting;    ///< What rules out any split, if anything.

    bool may_wait = false;  ///< Whether wait_seconds() can be more than zero.

    double planning_seconds = 0;  ///< Spent by plan() on plans that it had not made before.

    LaunchSize size() const {
        LaunchSize size{work_items, static_cast<double>(groups.group_count())};
        for (const BufferView& buffer : buffers)
            size.buffer_bytes += static_cast<double>(buffer.range.size());
        return size;
    }

    virtual MemoryId memory_of(std::size_t buffer, MemberId member) = 0;

    /// Whether that memory has yet to be allocated.
    virtual bool is_fresh(std::size_t buffer, MemberId member) = 0;

    /// Asking starts any preparation. The lead is always ready for a whole launch.
    virtual Readiness readiness(MemberId member, bool for_share) = 0;

    /// Null while the kernel is being analysed, which asking starts.
    virtual Plan plan(std::span<const MemberWeight> weights, std::optional<std::size_t> axis) = 0;
    virtual bool is_analysed() = 0;

    /// Whether the member may run it in several pieces, one after another, with nothing known of
    /// its footprints.
    virtual bool allows_pieces(MemberId member) = 0;

    /// How long a run of that length would wait there for commands that the launch does not follow.
    virtual double wait_seconds(MemberId member, double run_seconds) = 0;
};

}  // namespace yoke::scheduler
