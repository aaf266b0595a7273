#include "runtime/core/kernel_history.hpp"

#include <bit>

namespace yoke::runtime {
namespace {

/// A program that is far ahead of its device would otherwise have every launch timed.
constexpr std::size_t max_being_timed = 2;
/// Asking the policy would be a twentieth of a tiny launch's time.
constexpr unsigned short_answers = 63;

}  // namespace

KernelHistory::SizeClass& KernelHistory::size_class(std::uint64_t work_items) {
    const auto key = static_cast<int>(std::bit_width(work_items));
    if (const auto found = classes_.find(key); found != classes_.end()) return found->second;
    std::vector<double> peak_rates;
    peak_rates.reserve(team_.members.size());
    for (const auto& member : team_.members) peak_rates.push_back(member->profile().peak_rate);
    return classes_.emplace(key, SizeClass{{team_.lead_id, peak_rates}, {}}).first->second;
}

scheduler::Proposal KernelHistory::propose(std::uint64_t work_items) {
    constexpr auto relaxed = std::memory_order_relaxed;
    const unsigned left = short_answers_left_.load(relaxed);
    if (left > 0 && short_work_items_.load(relaxed) == work_items) {
        short_answers_left_.store(left - 1, relaxed);
        return {{}, scheduler::too_short_to_split};
    }

    const std::scoped_lock lock(mutex_);
    auto& [policy, being_timed] = size_class(work_items);
    for (; !being_timed.empty(); being_timed.pop_front()) {
        const auto& [ticket, timed_items] = being_timed.front();
        const cl_int status = ticket.status();
        if (status > CL_COMPLETE) break;
        if (status < 0) continue;
        policy.observe_whole(static_cast<double>(timed_items), ticket.signal->times().seconds());
    }
    scheduler::Proposal proposal =
        policy.propose(static_cast<double>(work_items), to_seconds(host_time_ns()));
    proposal.wants_timing &= being_timed.size() < max_being_timed;
    short_work_items_.store(work_items, relaxed);
    short_answers_left_.store(
        proposal.whole_reason == scheduler::too_short_to_split ? short_answers : 0, relaxed);
    return proposal;
}

void KernelHistory::note_whole(std::uint64_t work_items, const Ticket& ticket) {
    const std::scoped_lock lock(mutex_);
    size_class(work_items).being_timed.emplace_back(ticket, work_items);
}

}  // namespace yoke::runtime
