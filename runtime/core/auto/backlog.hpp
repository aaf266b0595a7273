#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "runtime/members/execution.hpp"

namespace yoke::runtime {

/// The long launches that members have been given and have not ended, with when they should. Any
/// thread may use it.
class Backlog {
public:
    explicit Backlog(std::size_t members) : by_member_(members) {}

    /// For a launch that the execution has just submitted.
    void note(const Ticket& ticket, double seconds, const Execution& execution);

    /// False while one in-order queue has made all the launches, and is this execution's.
    bool may_hold_up(const Execution& execution) const;

    /// How long a run of that length would wait on the member, once its prerequisites have ended.
    double wait_seconds(const Member& member, double run_seconds, const Execution& execution);

    /// A launch that must end before the execution's is so near that it should be placed.
    std::optional<Ticket> far_ahead_of(const Execution& execution);

    bool has_work_for_a_gpu();

private:
    struct Entry {
        Ticket ticket;
        std::size_t lane_slot = 0;
        double seconds = 0;
        double end_seconds = 0;
    };
    using Entries = std::deque<Entry>;

    void drop_ended(double now_seconds);
    double ready_seconds(const Execution& execution, double now_seconds) const;

    std::mutex mutex_;
    std::vector<Entries> by_member_;
    std::atomic<unsigned> slots_seen_{0};  ///< A bit for each.
};

}  // namespace yoke::runtime
