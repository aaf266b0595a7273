#include "runtime/core/auto/backlog.hpp"

#include "scheduler/auto/auto_policy.hpp"

namespace yoke::runtime {
namespace {

/// Shorter launches are gone before another could avoid them.
constexpr double least_seconds = 50e-6;
constexpr std::size_t max_entries = 64;

double now() {
    return to_seconds(host_time_ns());
}

bool follows(const Execution& execution, const Ticket& ticket, std::size_t lane_slot) {
    const Execution::Options& options = execution.options();
    return (options.is_in_order && options.lane_slot == lane_slot) ||
           std::ranges::any_of(execution.prerequisites(), [&](const Ticket& prerequisite) {
               return prerequisite.lane == ticket.lane && prerequisite.sequence >= ticket.sequence;
           });
}

}  // namespace

void Backlog::drop_ended(double now_seconds) {
    for (Entries& entries : by_member_) {
        for (; !entries.empty(); entries.pop_front()) {
            Entry& entry = entries.front();
            if (entry.ticket.is_known_done()) continue;
            // Asking a driver takes a microsecond, and there is nobody to ask without a signal.
            if (now_seconds < entry.end_seconds) break;
            if (!entry.ticket.signal || entry.ticket.status() <= CL_COMPLETE) continue;
            entry.end_seconds = now_seconds + entry.seconds / 2;
            break;
        }
    }
}

double Backlog::ready_seconds(const Execution& execution, double now_seconds) const {
    double ready = now_seconds;
    for (const Entries& entries : by_member_) {
        const auto last = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) {
            return follows(execution, entry.ticket, entry.lane_slot);
        });
        if (last != entries.rend()) ready = std::max(ready, last->end_seconds);
    }
    return ready;
}

void Backlog::note(const Ticket& ticket, double seconds, const Execution& execution) {
    if (seconds < least_seconds) return;
    const std::size_t slot = execution.options().lane_slot;
    slots_seen_ |= 1U << slot;
    const double now_seconds = now();
    const std::scoped_lock lock(mutex_);
    drop_ended(now_seconds);
    Entries& entries = by_member_[ticket.lane->member().index()];
    double start = entries.empty() ? now_seconds : entries.back().end_seconds;
    // The other shares of a split are no prerequisites, and it has waited for those that are.
    if (execution.submitted().size() == 1)
        start = std::max(start, ready_seconds(execution, now_seconds));
    if (!entries.empty() && !entries.back().ticket.signal && entries.back().lane_slot == slot &&
        execution.options().is_in_order) {
        entries.pop_back();
    }
    if (entries.size() == max_entries) entries.pop_front();
    entries.push_back({ticket, slot, seconds, std::max(start, now_seconds) + seconds});
}

bool Backlog::may_hold_up(const Execution& execution) const {
    const Execution::Options& options = execution.options();
    const unsigned own = options.is_in_order ? 1U << options.lane_slot : 0;
    return (slots_seen_.load(std::memory_order_relaxed) & ~own) != 0;
}

double Backlog::wait_seconds(const Member& member, double run_seconds, const Execution& execution) {
    const double now_seconds = now();
    const std::scoped_lock lock(mutex_);
    drop_ended(now_seconds);
    const double ready = ready_seconds(execution, now_seconds);
    double wait = 0;
    for (const Entry& entry : by_member_[member.index()]) {
        // A driver shares its device among its queues, and the engine takes them in turn.
        const bool is_shared =
            entry.lane_slot != execution.options().lane_slot && !member.profile().is_engine;
        const double left = entry.end_seconds - ready;
        wait = std::max(wait, is_shared ? std::min(left, run_seconds) : left);
    }
    return wait;
}

std::optional<Ticket> Backlog::far_ahead_of(const Execution& execution) {
    const double now_seconds = now();
    const std::scoped_lock lock(mutex_);
    drop_ended(now_seconds);
    const double due = ready_seconds(execution, now_seconds) - scheduler::planning_horizon_seconds;
    for (const Entries& entries : by_member_) {
        const auto last = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) {
            return entry.ticket.signal && entry.end_seconds <= due &&
                   follows(execution, entry.ticket, entry.lane_slot);
        });
        if (last != entries.rend() && last->ticket.status() > CL_COMPLETE) return last->ticket;
    }
    return std::nullopt;
}

bool Backlog::has_work_for_a_gpu() {
    const std::scoped_lock lock(mutex_);
    drop_ended(now());
    return std::ranges::any_of(by_member_, [](const Entries& entries) {
        return !entries.empty() && !entries.back().ticket.lane->member().profile().is_cpu();
    });
}

}  // namespace yoke::runtime
