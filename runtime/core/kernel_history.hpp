#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "runtime/members/team.hpp"
#include "scheduler/auto_policy.hpp"
#include "scheduler/speculation.hpp"

namespace yoke::runtime {

/// Feeds one kernel's timings to the `auto` policy, which learns each size of launch apart: sizes
/// within a factor of two count as one. Any thread may use it.
class KernelHistory {
public:
    explicit KernelHistory(const Team& team) : team_(team) {}

    scheduler::Proposal propose(std::uint64_t work_items);

    /// Takes a whole launch's timed ticket, to be looked at once it is done.
    void note_whole(std::uint64_t work_items, const Ticket& ticket);

    /// Under any policy, for a launch that can be split only on speculation.
    bool may_speculate() {
        const std::scoped_lock lock(mutex_);
        return speculation_.is_allowed();
    }
    void note_speculation(bool has_held) {
        const std::scoped_lock lock(mutex_);
        speculation_.observe(has_held);
    }

    /// Returns `action(AutoPolicy&)` for launches of that size.
    auto with_policy(std::uint64_t work_items, auto&& action) {
        const std::scoped_lock lock(mutex_);
        return action(size_class(work_items).policy);
    }

private:
    struct SizeClass {
        scheduler::AutoPolicy policy;
        std::deque<std::pair<Ticket, std::uint64_t>> being_timed;  ///< With their work-items.
    };

    SizeClass& size_class(std::uint64_t work_items);

    const Team& team_;
    std::mutex mutex_;
    std::map<int, SizeClass> classes_;
    scheduler::Speculation speculation_;

    // Launches of this size are answered without the lock that many more times. Races only
    // miscount.
    std::atomic<std::uint64_t> short_work_items_{0};
    std::atomic<unsigned> short_answers_left_{0};
};

}  // namespace yoke::runtime
