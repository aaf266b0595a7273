#include "scheduler/auto/machine_costs.hpp"

namespace yoke::scheduler {
namespace {

struct KindCosts {
    double launch_seconds;
    double round_trip_seconds;
    double groups_per_unit;
    double items_per_unit;  ///< A GPU needs several for each lane, to hide its latencies.
};

/// By MemberKind. Measured on the CPU engine, PoCL 3.1 and an H100.
constexpr KindCosts kind_costs[] = {
    {1e-6, 1e-6, 1, 16},
    {15e-6, 30e-6, 1, 16},
    {4e-6, 10e-6, 4, 512},
};

/// An emulated member's news passes through one more thread.
constexpr double emulation_seconds = 40e-6;
constexpr double range_seconds = 50e-9;

constexpr double assumed_host_bytes_per_second = 8e9;
constexpr double assumed_link_bytes_per_second = 12e9;
/// A staged transfer is a copy on the host and more.
constexpr double assumed_host_over_link = 2;

const KindCosts& costs_of(MemberKind kind) {
    return kind_costs[static_cast<std::size_t>(kind)];
}

double measured(const RateMeter* meter) {
    return meter ? meter->bytes_per_second() : 0;
}

}  // namespace

double MemberCosts::launch_seconds() const {
    return costs_of(kind).launch_seconds + network_seconds + (is_emulated ? emulation_seconds : 0);
}

double MemberCosts::round_trip_seconds() const {
    return costs_of(kind).round_trip_seconds + network_seconds +
           (link_cap_bytes_per_second > 0 ? emulation_seconds : 0);
}

double MemberCosts::memory_bytes_per_second() const {
    // No query gives it. A CPU's is hopeful, since only a trial can correct it.
    return kind == MemberKind::gpu ? 22e9 * compute_units : 16e9 * std::min(compute_units, 16.0);
}

double MemberCosts::filling_groups() const {
    return compute_units * costs_of(kind).groups_per_unit;
}

double MemberCosts::rate_for(LaunchSize size) const {
    return peak_rate *
           std::min({1.0, size.groups / compute_units,
                     size.work_items / (compute_units * costs_of(kind).items_per_unit)});
}

double MachineCosts::host_bytes_per_second() const {
    if (const double rate = measured(host_copies); rate > 0) return rate;
    double rate = assumed_host_bytes_per_second;
    for (const MemberCosts& member : members)
        rate = std::max(rate, assumed_host_over_link * measured(member.link));
    return rate;
}

double MachineCosts::bytes_per_second(MemberId member) const {
    const MemberCosts& costs = (*this)[member];
    double rate = costs.kind == MemberKind::gpu ? measured(costs.link) : host_bytes_per_second();
    if (rate == 0) rate = assumed_link_bytes_per_second;
    const double cap = costs.link_cap_bytes_per_second;
    return cap > 0 ? std::min(rate, cap) : rate;
}

double MachineCosts::transfer_seconds(MemoryId memory, double bytes, double ranges) const {
    if (memory >= MemoryId::zeros || bytes == 0) return 0;
    const auto member = static_cast<MemberId>(memory);
    return (*this)[member].round_trip_seconds() + bytes / bytes_per_second(member) +
           ranges * range_seconds;
}

double MachineCosts::fetch_seconds(const RegionMap<MemorySet>& holders, const Region& region,
                                   MemoryId target) const {
    double seconds = 0;
    double all_bytes = 0;
    double all_ranges = 0;
    // Runs from one memory move together.
    MemoryId source = MemoryId::zeros;
    double bytes = 0;
    double ranges = 0;
    const auto add = [&](Range run, MemorySet set) {
        if (set.contains(target) || set.contains(MemoryId::zeros)) return;
        if (set.nearest() != source) {
            seconds += transfer_seconds(source, bytes, ranges);
            source = set.nearest();
            bytes = ranges = 0;
        }
        bytes += static_cast<double>(run.size());
        all_bytes += static_cast<double>(run.size());
        ++ranges;
        ++all_ranges;
    };
    // Rows by the thousand are taken with their gaps.
    constexpr std::size_t most_ranges = 32;
    if (region.ranges().size() > most_ranges) {
        holders.for_each(region.hull(), add);
    } else {
        for (const Range& range : region.ranges()) holders.for_each(range, add);
    }
    return seconds + transfer_seconds(source, bytes, ranges) +
           transfer_seconds(target, all_bytes, all_ranges);
}

bool MachineCosts::has_rivals() const {
    constexpr double least_gain = 0.15;
    double total = 0;
    for (const MemberCosts& member : members) total += member.peak_rate;
    const MemberCosts& first = (*this)[lead];
    return total - first.peak_rate >= least_gain * first.peak_rate;
}

}  // namespace yoke::scheduler
