#include "scheduler/auto/options.hpp"

namespace yoke::scheduler {
namespace {

/// Between one launch's last share and the next launch, which a split's own timing cannot see.
constexpr double hand_over_seconds = 30e-6;
/// What a transfer costs more when its bytes lie in several memories.
constexpr double leg_seconds = 10e-6;
/// A merge copies its bytes, compares them and writes them.
constexpr double merge_passes = 4;

double bytes_in(const Region& region) {
    return static_cast<double>(region.size_bytes());
}

}  // namespace

double Pricing::traffic_seconds(const Option& option, const HostTraffic& traffic) const {
    if (traffic.calls == 0) return 0;
    const auto on = [&](MemberId member, double part) {
        const MemberCosts& costs = machine_[member];
        const double mapped_bytes = costs.shares_host_memory ? 0 : traffic.mapped_bytes;
        return traffic.calls * costs.round_trip_seconds() +
               part * (traffic.copied_bytes / speeds_.copy_bytes_per_second(member) +
                       mapped_bytes / machine_.bytes_per_second(member));
    };
    if (!option.partition) return on(option.member(), 1);
    double seconds = traffic.calls * leg_seconds;
    for (const auto& [member, part] : **option.partition) seconds += on(member, part);
    return seconds;
}

Option Pricing::whole(MemberId member) const {
    Option option{index_of(member)};
    option.run = machine_[member].launch_seconds() + speeds_.alone(member) * view_.work_items;
    if (view_.may_wait) option.wait = view_.wait_seconds(member, option.run);
    option.traffic = traffic_seconds(option, traffic_);
    return option;
}

double Pricing::overhead_seconds(const Partition& partition) const {
    if (speeds_.overhead().is_known()) return speeds_.overhead().value() + hand_over_seconds;
    double seconds = assumed_overhead_seconds;
    for (const MemberWeight& part : partition) seconds += machine_[part.member].launch_seconds();
    return seconds;
}

Option Pricing::split(const std::shared_ptr<const Partition>& partition) const {
    Option option{machine_.members.size(), &partition};
    option.run = speeds_.in_company(*partition) * view_.work_items + overhead_seconds(*partition);
    for (const MemberWeight& part : *partition) {
        if (view_.may_wait)
            option.wait = std::max(option.wait, view_.wait_seconds(part.member, option.run));
    }
    option.traffic = traffic_seconds(option, traffic_);
    return option;
}

double Pricing::fetch_seconds(const Share& share) const {
    double seconds = 0;
    for (std::size_t index = 0; index < view_.buffers.size(); ++index) {
        seconds +=
            machine_.fetch_seconds(*view_.buffers[index].holders, share.accesses[index].needed,
                                   view_.memory_of(index, share.member));
    }
    return seconds;
}

double Pricing::touch_seconds(const Share& share) const {
    if (machine_[share.member].kind == MemberKind::gpu) return 0;
    double bytes = 0;
    for (std::size_t index = 0; index < view_.buffers.size(); ++index) {
        const auto& [needed, written] = share.accesses[index];
        if (view_.is_fresh(index, share.member))
            bytes += std::max(bytes_in(needed), bytes_in(written));
    }
    return bytes / machine_[share.member].touch_bytes_per_second();
}

/// Nothing is staked on results that are there already, or that the application takes anyway, or
/// by a share that only follows its inputs.
double Pricing::back_seconds(const Share& share, double fetch) const {
    if (share.member == machine_.lead) return 0;
    double seconds = 0;
    double fetch_of_all = 0;
    const auto needs_some = [](const BufferAccess& access) { return !access.needed.empty(); };
    if (fetch == 0 && std::ranges::any_of(share.accesses, needs_some)) return 0;
    for (std::size_t index = 0; index < view_.buffers.size(); ++index) {
        const BufferView& buffer = view_.buffers[index];
        const auto& [needed, written] = share.accesses[index];
        const MemoryId there = view_.memory_of(index, share.member);
        const MemoryId home = view_.memory_of(index, machine_.lead);
        if (there == home) continue;
        const auto trip = [&](double bytes) {
            return machine_.transfer_seconds(there, bytes) + machine_.transfer_seconds(home, bytes);
        };
        fetch_of_all += trip(bytes_in(needed));
        const double bytes = bytes_in(written);
        const HostTraffic& taken = buffer.affinity->traffic;
        if (bytes > taken.copied_bytes + taken.mapped_bytes &&
            !buffer.holders->at(written.hull().begin + written.hull().size() / 2).contains(there)) {
            seconds += trip(bytes);
        }
    }
    return fetch_of_all > 0 ? seconds * std::min(1.0, fetch / fetch_of_all) : seconds;
}

void Pricing::weigh_whole(Option& option) const {
    const MemberId member = option.member();
    bool is_in_place = true;
    for (std::size_t index = 0; index < view_.buffers.size() && is_in_place; ++index) {
        const auto holders = view_.buffers[index].holders->uniform(view_.buffers[index].range);
        is_in_place = holders && holders->contains(view_.memory_of(index, member));
    }
    if (is_in_place) return;

    const MemberWeight only[] = {{member, 1}};
    if (view_.is_analysed()) option.plan = view_.plan(only, std::nullopt);
    Share everything{member, view_.groups};
    const bool has_footprints = option.plan && !option.plan->shares.empty();
    for (const BufferView& buffer :
         has_footprints ? std::span<const BufferView>() : view_.buffers) {
        const Region all(buffer.range);
        everything.accesses.push_back({all, buffer.may_be_written ? all : Region()});
    }
    const Share& share = has_footprints ? option.plan->shares.front() : everything;
    option.fetch = fetch_seconds(share);
    option.touch = touch_seconds(share);
    option.back = back_seconds(share, option.fetch);
}

void Pricing::weigh_split(Option& option) const {
    const Split& plan = *option.plan;
    double slowest = 0;
    for (const Share& share : plan.shares) {
        const PieceTiming piece = piece_timing(share, view_.groups, plan.axis);
        slowest = std::max(slowest, speeds_.in_company(share.member, piece.from, piece.to));
        const double fetch = fetch_seconds(share);
        option.fetch += fetch;
        option.touch += touch_seconds(share);
        option.back += back_seconds(share, fetch);
    }
    option.run = slowest * view_.work_items + overhead_seconds(**option.partition);
    if (speeds_.overhead().is_known()) return;
    for (const Merge& merge : plan.sharing.merges) {
        option.run += hand_over_seconds + merge_passes * bytes_in(merge.region) *
                                              std::popcount(merge.shares) /
                                              machine_.host_bytes_per_second();
    }
}

double Pricing::all_bytes() const {
    double bytes = 0;
    for (const BufferView& buffer : view_.buffers)
        bytes += static_cast<double>(buffer.range.size());
    return bytes;
}

double Pricing::seconds_to_move_all(MemberId from, MemberId to) const {
    double seconds = 0;
    for (const MemberId member : {from, to}) {
        if (!machine_[member].shares_host_memory)
            seconds += machine_.transfer_seconds(private_memory_of(member), all_bytes());
    }
    return seconds;
}

}  // namespace yoke::scheduler
