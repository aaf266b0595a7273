// What a Storage's record makes of members that are lost.

#include <fmt/core.h>

#include "runtime/memory/storage.hpp"
#include "runtime/support/error.hpp"
#include "scheduler/window.hpp"

namespace yoke::runtime {

using namespace scheduler;

void Storage::require_intact(const Region& region) const {
    if (is_intact() || !overlaps(lost_, region)) return;
    throw LossError(fmt::format("{} bytes that it needs were lost when a member failed",
                                intersect(lost_, region).size_bytes()));
}

void Storage::note_lost(const Region& region) {
    note_written(region, MemoryId::host);
    lost_ = unite(lost_, region);
}

void Storage::note_spoilt(const Region& region, MemoryId memory) {
    // The host copy stands in for unwritten bytes without being recorded as holding them.
    if (memory == MemoryId::host) note_spoilt(region, MemoryId::zeros);
    const MemorySet alone(memory);
    Region only_there;
    for (const Range& range : region.ranges()) {
        holders.for_each(range, [&](Range run, MemorySet all) {
            if (all == alone) only_there.append(run);
        });
        holders.update(range,
                       [&](MemorySet all) { return all == alone ? all : all.without(memory); });
    }
    note_lost(only_there);
}

void Storage::note_host_write(const Ticket& ticket, Range range) {
    const auto is_on_lane = [&](const HostWrite& write) {
        return write.ticket.lane == ticket.lane;
    };
    const auto earlier = std::ranges::find_if(host_writes_, is_on_lane);
    const Ticket place{ticket.lane, ticket.sequence};
    if (earlier == host_writes_.end()) return host_writes_.push_back({place, range});
    *earlier = {place, earlier->ticket.is_known_done() ? range : hull(earlier->range, range)};
}

void Storage::note_write(const Ticket& ticket, Range range) {
    const Member& member = ticket.lane->member();
    if (!member.profile().is_engine && !takes_room_on(member)) note_host_write(ticket, range);
}

void Storage::restore(const Record& earlier, const Region& kept) {
    const Region restored = subtract(Region(Range{0, size_bytes_}), kept);
    for (const Range& range : restored.ranges())
        earlier.holders.for_each(range,
                                 [&](Range run, MemorySet all) { holders.assign(run, all); });
    lost_ = unite(intersect(lost_, kept), intersect(earlier.lost, restored));
    ++version;
    forgotten_members_ = 0;
    forget_lost_members();
}

/// Their copies stay allocated, since a transfer that holds no lock may still refer to one.
void Storage::forget_lost_members() {
    const Range all{0, size_bytes_};
    // A ticket must not go without the bytes that it stood for, even if its member goes meanwhile.
    while (forgotten_members_ != Health::lost_members()) {
        forgotten_members_ = Health::lost_members();
        std::erase_if(host_writes_, [this](const HostWrite& write) {
            if (!write.ticket.has_failed()) return false;
            note_spoilt(Region(write.range), MemoryId::host);
            return true;
        });
        const std::vector<Member*> survivors = team_.survivors();
        const MemberId heir = survivors.empty() ? team_.lead_id : survivors.front()->id();
        for (const auto& member : team_.members) {
            if (!member->is_lost()) continue;
            note_spoilt(Region(all), private_memory_of(member->id()));
            last_user.update(all,
                             [&](MemberId user) { return user == member->id() ? heir : user; });
        }
        affinity.next_home.reset();
        users.drop_failed();
        settling.drop_failed();
    }
}

}  // namespace yoke::runtime
