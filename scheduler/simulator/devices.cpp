#include "scheduler/simulator/devices.hpp"

namespace yoke::scheduler {

Devices::Buffer& Devices::buffer(const Step::Use& use) {
    if (const auto found = buffers_.find(use.buffer); found != buffers_.end()) return found->second;
    Buffer fresh{{use.size_bytes, MemorySet(MemoryId::zeros)}, {use.size_bytes, costs_.lead}};
    return buffers_.emplace(use.buffer, std::move(fresh)).first->second;
}

MemoryId Devices::memory_of(MemberId member) const {
    return costs_[member].shares_host_memory ? MemoryId::host : private_memory_of(member);
}

double Devices::work(MemberId member, double start, double seconds, double groups) {
    totals_[index_of(member)].busy_seconds += groups > 0 ? seconds : 0;
    totals_[index_of(member)].groups += groups;
    return members_[index_of(member)].free_at = std::max(start, free_at(member)) + seconds;
}

double Devices::transfer(MemoryId memory, bool is_inward, double start, double seconds,
                         double bytes) {
    if (memory >= MemoryId::zeros) return start + seconds;
    const auto member = static_cast<MemberId>(memory);
    RunSummary::Member& total = totals_[index_of(member)];
    (is_inward ? total.bytes_in : total.bytes_out) += bytes;
    double& free_at = members_[index_of(member)].link_free_at[is_inward];
    return free_at = std::max(start, free_at) + seconds;
}

double Devices::touch_seconds(const Step::Use& use, MemoryId memory, double bytes) {
    if (memory == memory_of(costs_.lead) ||
        (memory != MemoryId::host &&
         costs_[static_cast<MemberId>(memory)].kind == MemberKind::gpu)) {
        return 0;
    }
    double& touched = buffer(use).touched_bytes[memory];
    const double fresh = std::max(0.0, bytes - touched);
    touched += fresh;
    return fresh / first_touch_bytes_per_second;
}

double Devices::fetch(const Step::Use& use, const Region& region, MemoryId target, double start) {
    RegionMap<MemorySet>& holders = buffer(use).holders;
    std::map<MemoryId, double> missing;
    for (const Range& range : region.ranges()) {
        holders.for_each(range, [&](Range run, MemorySet set) {
            if (!set.contains(target) && !set.contains(MemoryId::zeros))
                missing[set.nearest()] += static_cast<double>(run.size());
        });
        holders.update(range, [target](MemorySet set) {
            const bool passes_host = !set.contains(target) && !set.contains(MemoryId::zeros);
            return passes_host ? set.with(target).with(MemoryId::host) : set.with(target);
        });
    }
    double time = start;
    double all_bytes = 0;
    for (const auto& [source, bytes] : missing) {
        all_bytes += bytes;
        if (source == MemoryId::host) continue;
        const double seconds = wake_seconds + costs_.transfer_seconds(source, bytes) +
                               touch_seconds(use, MemoryId::host, bytes);
        time = transfer(source, false, time, seconds, bytes);
    }
    if (all_bytes == 0 || target == MemoryId::host) return time;
    const double seconds =
        costs_.transfer_seconds(target, all_bytes) + touch_seconds(use, target, all_bytes);
    return transfer(target, true, time, seconds, all_bytes);
}

double Devices::fetch(std::span<const Step::Use> uses, const Share& share, double start) {
    const MemoryId memory = memory_of(share.member);
    for (std::size_t index = 0; index < uses.size(); ++index) {
        const auto& [needed, written] = share.accesses[index];
        start = fetch(uses[index], needed, memory, start);
        start += touch_seconds(uses[index], memory, static_cast<double>(written.size_bytes()));
    }
    return start;
}

void Devices::note_accesses(std::span<const Step::Use> uses, const Share& share) {
    for (std::size_t index = 0; index < uses.size(); ++index) {
        Buffer& state = buffer(uses[index]);
        const auto& [needed, written] = share.accesses[index];
        state.last_user.assign(needed, share.member);
        state.last_user.assign(written, share.member);
        state.holders.assign(written, MemorySet(memory_of(share.member)));
    }
}

}  // namespace yoke::scheduler
