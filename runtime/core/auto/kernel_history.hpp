#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "runtime/members/execution.hpp"
#include "scheduler/auto/auto_policy.hpp"

namespace yoke::runtime {

using scheduler::LaunchKey;
using KernelLessons = std::map<LaunchKey::SizeClass, scheduler::Lessons>;

/// A launch that has been submitted, to be learnt from once it has ended.
struct TimedLaunch {
    scheduler::LaunchTiming timing;  ///< Without its times.
    TicketList tickets;              ///< One for each of its pieces, from timed lanes.
    /// For a split: when the host worked on it, and how much of that was foreseen.
    std::optional<TimeSpan> host_span;
    double delay_seconds = 0;
};

/// Feeds one kernel's launches and timings to the `auto` policy. Any thread may use it.
class KernelHistory {
public:
    KernelHistory(const scheduler::MachineCosts& costs, KernelLessons lessons)
        : costs_(costs), lessons_(std::move(lessons)) {}

    /// The member that such a launch may go to unasked, if its data is there. It takes no lock.
    std::optional<scheduler::MemberId> take_repeat(LaunchKey key) {
        constexpr auto relaxed = std::memory_order_relaxed;
        const unsigned left = repeats_left_.load(relaxed);
        if (left == 0 || repeated_hash_.load(relaxed) != key.hash()) return std::nullopt;
        repeats_left_.store(left - 1, relaxed);
        return repeated_member_.load(relaxed);
    }

    /// For one that did not go there after all.
    void return_repeat() { repeats_left_.fetch_add(1, std::memory_order_relaxed); }

    scheduler::Choice decide(LaunchKey key, scheduler::LaunchView& view);
    void note(LaunchKey key, TimedLaunch launch);
    void exclude(LaunchKey key, scheduler::MemberId member);

    /// An earlier launch in the execution's lanes that will give such launches their first timing.
    std::optional<Ticket> first_timing(LaunchKey key, const Execution& execution);

    /// The members that earlier processes found worth having ready for such launches.
    scheduler::MemberMask expected_members(LaunchKey key, scheduler::LaunchSize size);

    /// With all that has ended by now. Nothing if this process decided no launch.
    std::optional<KernelLessons> lessons();

private:
    struct SizeClass {
        scheduler::AutoPolicy policy;
        std::deque<TimedLaunch> being_timed;
        std::uint64_t lost_members = 0;  ///< Those that the policy has been told of.

        void learn_from_ended();
    };

    SizeClass& size_class(LaunchKey key, scheduler::LaunchSize size);
    SizeClass* find(LaunchKey key);
    bool is_known_short(scheduler::LaunchSize size) const;
    void count_repeats();

    const scheduler::MachineCosts& costs_;
    std::mutex mutex_;
    KernelLessons lessons_;  ///< Of earlier processes.
    std::map<LaunchKey::SizeClass, SizeClass> classes_;

    SizeClass* repeated_class_ = nullptr;
    unsigned repeats_granted_ = 0;
    // Races on these only miscount, or name a member that the kernel has run on.
    std::atomic<std::uint64_t> repeated_hash_{0};
    std::atomic<scheduler::MemberId> repeated_member_{};
    std::atomic<unsigned> repeats_left_{0};
};

}  // namespace yoke::runtime
