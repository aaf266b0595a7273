#include "runtime/core/auto/kernel_history.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// A program that is far ahead of its device would otherwise have every launch timed.
constexpr std::size_t max_being_timed = 4;

/// The worst of them.
cl_int status_of(const TicketList& tickets) {
    cl_int worst = CL_COMPLETE;
    for (const Ticket& ticket : tickets) {
        worst = ticket.status();
        if (worst != CL_COMPLETE) break;
    }
    return worst;
}

const LaunchTiming& with_times(TimedLaunch& launch) {
    std::uint64_t end_ns = launch.host_span ? launch.host_span->end_ns : 0;
    double longest = 0;
    for (std::size_t index = 0; index < launch.tickets.size(); ++index) {
        const TimeSpan times = launch.tickets[index].signal->times();
        launch.timing.pieces[index].seconds = times.seconds();
        longest = std::max(longest, times.seconds());
        end_ns = std::max(end_ns, times.end_ns);
    }
    if (launch.host_span) {
        launch.timing.overhead_seconds =
            to_seconds(end_ns - launch.host_span->start_ns) - longest - launch.delay_seconds;
    }
    return launch.timing;
}

}  // namespace

void KernelHistory::SizeClass::learn_from_ended() {
    for (; !being_timed.empty(); being_timed.pop_front()) {
        const cl_int status = status_of(being_timed.front().tickets);
        if (status > CL_COMPLETE) break;
        if (status == CL_COMPLETE) policy.observe(with_times(being_timed.front()));
    }
}

bool KernelHistory::is_known_short(LaunchSize size) const {
    return std::ranges::any_of(
        classes_, [&](const auto& entry) { return entry.second.policy.would_be_short(size); });
}

KernelHistory::SizeClass* KernelHistory::find(LaunchKey key) {
    const auto found = classes_.find(key.size_class());
    return found == classes_.end() ? nullptr : &found->second;
}

KernelHistory::SizeClass& KernelHistory::size_class(LaunchKey key, LaunchSize size) {
    if (SizeClass* known = find(key)) return *known;
    SizeClass made{{costs_, size, is_known_short(size)}};
    if (const auto learnt = lessons_.find(key.size_class()); learnt != lessons_.end())
        made.policy.recall(learnt->second);
    return classes_.emplace(key.size_class(), std::move(made)).first->second;
}

void KernelHistory::count_repeats() {
    const unsigned left = repeats_left_.load(std::memory_order_relaxed);
    if (repeats_granted_ > left) repeated_class_->policy.note_repeats(repeats_granted_ - left);
    repeats_granted_ = left;
}

Choice KernelHistory::decide(LaunchKey key, LaunchView& view) {
    constexpr auto relaxed = std::memory_order_relaxed;
    const std::scoped_lock lock(mutex_);
    count_repeats();
    SizeClass& known = size_class(key, view.size());
    known.learn_from_ended();
    for (std::uint64_t news = Health::lost_members() & ~known.lost_members; news != 0;
         news &= news - 1) {
        const auto member = static_cast<MemberId>(std::countr_zero(news));
        if (member != costs_.lead) known.policy.exclude(member);
        known.lost_members |= news & -news;
    }
    Choice choice = known.policy.decide(view);
    if (!choice.split && known.being_timed.size() >= max_being_timed) choice.wants_timing = false;
    if (choice.repeats > 0 || repeated_class_ == &known) {
        repeated_class_ = &known;
        repeats_granted_ = choice.repeats;
        repeated_hash_.store(key.hash(), relaxed);
        repeated_member_.store(choice.member, relaxed);
        repeats_left_.store(choice.repeats, relaxed);
    }
    return choice;
}

void KernelHistory::note(LaunchKey key, TimedLaunch launch) {
    const std::scoped_lock lock(mutex_);
    find(key)->being_timed.push_back(std::move(launch));
}

void KernelHistory::exclude(LaunchKey key, MemberId member) {
    const std::scoped_lock lock(mutex_);
    find(key)->policy.exclude(member);
}

std::optional<Ticket> KernelHistory::first_timing(LaunchKey key, const Execution& execution) {
    const std::scoped_lock lock(mutex_);
    SizeClass* known = find(key);
    if (!known || known->policy.speeds().is_trusted()) return std::nullopt;
    known->learn_from_ended();
    for (const TimedLaunch& launch : known->being_timed) {
        const Ticket& ticket = launch.tickets.back();
        if (ticket.lane == &ticket.lane->member().lane(execution.options().lane_slot, true))
            return ticket;
    }
    return std::nullopt;
}

MemberMask KernelHistory::expected_members(LaunchKey key, LaunchSize size) {
    const std::scoped_lock lock(mutex_);
    const AutoPolicy& policy = size_class(key, size).policy;
    MemberMask expected;
    for (std::size_t index = 0; index < costs_.members.size(); ++index)
        expected[index] = policy.expects(static_cast<MemberId>(index));
    return expected;
}

std::optional<KernelLessons> KernelHistory::lessons() {
    const std::scoped_lock lock(mutex_);
    if (classes_.empty()) return std::nullopt;
    count_repeats();
    KernelLessons all = lessons_;
    for (auto& [key, known] : classes_) {
        known.learn_from_ended();
        if (known.policy.speeds().is_known()) all[key] = known.policy.lessons();
    }
    return all;
}

}  // namespace yoke::runtime
