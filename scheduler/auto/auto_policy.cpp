#include "scheduler/auto/auto_policy.hpp"

#include "scheduler/auto/decision.hpp"

namespace yoke::scheduler {
namespace {

/// New shares move data and must be planned. So they must keep on looking better by this part,
/// until they would have saved the planning and a part of one launch.
constexpr double least_rebalancing_gain = 0.015;
constexpr double rebalancing_launches = 0.2;

/// Timing a whole launch costs some tens of microseconds.
constexpr double always_timed_seconds = 2e-3;
constexpr double timing_period_seconds = 10e-3;
constexpr double idle_timing_period_seconds = 50e-3;
constexpr unsigned timings_at_new_place = 3;

/// Partitions that cut alike are then equal.
Partition in_whole_slabs(Partition partition, std::uint64_t slabs) {
    if (slabs < partition.size()) return partition;
    const std::vector<Range> parts = divide_by_weight(slabs, partition);
    for (std::size_t index = 0; index < parts.size(); ++index)
        partition[index].weight =
            static_cast<double>(parts[index].size()) / static_cast<double>(slabs);
    return partition;
}

}  // namespace

AutoPolicy::AutoPolicy(const MachineCosts& machine, LaunchSize size, bool is_known_short)
    : machine_(machine),
      size_(size),
      is_known_short_(is_known_short),
      speeds_(machine, size),
      places_(machine.members.size() + 1),
      partition_(std::make_shared<Partition>(speeds_.balanced(size.work_items, excluded_))),
      last_place_(index_of(machine.lead)),
      timings_owed_(timings_at_new_place) {}

Choice AutoPolicy::decide(LaunchView& view) {
    slabs_ = view.groups.size();
    Choice choice = Decision(*this, view).make();
    if (view.planning_seconds > 0)
        planning_seconds_ = std::max(view.planning_seconds, planning_seconds_ / 2);
    return choice;
}

void AutoPolicy::observe(const LaunchTiming& timing) {
    const PieceTiming& first = timing.pieces.front();
    if (timing.pieces.size() == 1 && first.seconds > always_timed_seconds / 2 &&
        first.seconds > 2 * speeds_.alone(first.member) * timing.work_items) {
        timings_owed_ = std::max(timings_owed_, 1U);
    }
    speeds_.observe(timing);
    rebalance();
}

void AutoPolicy::rebalance() {
    Partition balanced =
        in_whole_slabs(speeds_.balanced(size_.work_items, excluded_), slabs_[speeds_.axis()]);
    const double seconds = speeds_.in_company(*partition_) * size_.work_items;
    const auto gain_by = [&](const Partition& other) {
        return seconds * (1 - least_rebalancing_gain) -
               speeds_.in_company(other) * size_.work_items;
    };
    if (challenger_gain_ > 0) challenger_gain_ += gain_by(challenger_);
    if (challenger_gain_ <= 0) {
        challenger_ = balanced;
        challenger_gain_ = gain_by(challenger_);
    }
    const bool is_in_use = last_place_ == split_place() && last_partition_ == partition_.get();
    const double cost = 2 * planning_seconds_ + (is_in_use ? rebalancing_launches * seconds : 0);
    if (challenger_gain_ <= cost || gain_by(balanced) <= 0) return;
    partition_ = std::make_shared<Partition>(std::move(balanced));
    challenger_gain_ = 0;
}

void AutoPolicy::exclude(MemberId member) {
    excluded_.set(index_of(member));
    partition_ = std::make_shared<Partition>(speeds_.balanced(size_.work_items, excluded_));
}

bool AutoPolicy::expects(MemberId member) const {
    const MemberId lead = machine_.lead;
    if (!speeds_.has_run_on(member)) return false;
    const auto seconds_on = [this](MemberId one) {
        return machine_[one].launch_seconds() + speeds_.alone(one) * size_.work_items;
    };
    return machine_.has_rivals() || foreseen_traffic_.calls > 0 ||
           seconds_on(member) < 10 * seconds_on(lead);
}

bool AutoPolicy::would_be_short(LaunchSize size) const {
    constexpr double short_seconds = 1e-3;
    return speeds_.is_known() && speeds_.alone(machine_.lead) * size.work_items < short_seconds;
}

bool AutoPolicy::timing_is_due(Place place, double run_seconds, double now_seconds) {
    if (place != last_place_) timings_owed_ = timings_at_new_place;
    const bool is_idle = place == index_of(machine_.lead) && !machine_.has_rivals();
    // A program that is far ahead of its device spends no time of its own between launches.
    const double since = std::max(now_seconds - last_timing_seconds_, untimed_seconds_);
    if (timings_owed_ == 0 && run_seconds < always_timed_seconds &&
        since < (is_idle ? idle_timing_period_seconds : timing_period_seconds)) {
        untimed_seconds_ += run_seconds;
        return false;
    }
    timings_owed_ -= timings_owed_ > 0;
    last_timing_seconds_ = now_seconds;
    untimed_seconds_ = 0;
    return true;
}

Lessons AutoPolicy::lessons() const {
    Lessons lessons{speeds_.lessons(), *partition_};
    for (const PlaceState& place : places_) {
        lessons.hope.push_back(place.hope);
        lessons.distrust.push_back(place.distrust);
    }
    const bool has_run = launches_ > 0;
    lessons.launches = has_run ? launches_ + repeats_ : foreseen_launches_;
    lessons.traffic = has_run ? traffic_ / launches_ : foreseen_traffic_;
    return lessons;
}

void AutoPolicy::recall(const Lessons& lessons) {
    speeds_.recall(lessons.speeds);
    if (!lessons.partition.empty()) partition_ = std::make_shared<Partition>(lessons.partition);
    last_partition_ = partition_.get();
    for (Place place = 0; place < places_.size(); ++place) {
        places_[place].hope = lessons.hope[place];
        // The next program may use the kernel in another way.
        places_[place].distrust = std::max(1.0, lessons.distrust[place] / 2);
    }
    foreseen_launches_ = lessons.launches;
    foreseen_traffic_ = lessons.traffic;
}

}  // namespace yoke::scheduler
