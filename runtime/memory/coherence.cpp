#include "runtime/memory/coherence.hpp"

#include <map>

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// With more separate transfers than this, the application's thread should not wait for the calls.
constexpr std::size_t max_blocks_in_lane = 16;

/// The parts of a region that `target` lacks, by the nearest memory that has them.
std::map<MemoryId, Region> find_missing(const Storage& storage, const Region& region,
                                        MemoryId target) {
    std::map<MemoryId, Region> missing;
    for (const Range& range : region.ranges()) {
        storage.holders.for_each(range, [&](Range run, MemorySet holders) {
            if (!holders.contains(target)) missing[holders.nearest()].append(run);
        });
    }
    return missing;
}

/// The gaps in an image over the application's memory may hold anything of the application's.
std::vector<Block> blocks_to_move(const Storage& storage, const Region& region) {
    const ImageShape* image = storage.image();
    if (!image || !image->has_gaps()) return blocks_of(region);
    std::vector<Block> blocks;
    for (const Block& block : blocks_of(region)) {
        for (const PixelBox& box : pixel_boxes(*image, block)) {
            const Layout layout = image->layout_at(box.origin);
            blocks.push_back({image->extent_of(box.size), layout, layout});
        }
    }
    return blocks;
}

Member& owner_of(const Storage& storage, MemoryId memory) {
    return storage.team()[static_cast<MemberId>(memory)];
}

/// Whether only `member`, if that, can still be using the buffer.
bool is_quiet_but_for(Storage& storage, const Member& member) {
    return storage.transfers_under_way == 0 &&
           std::ranges::all_of(storage.users.list(), [&](const Ticket& ticket) {
               return &ticket.lane->member() == &member || ticket.status() == CL_COMPLETE;
           });
}

/// Commands that the application has not ordered may still share a buffer, and their footprints are
/// overestimates. So before bytes change memories, every use of the buffer must have ended.
bool quieten(Storage& storage, Execution& execution) {
    if (!execution.options().may_block || !execution.is_clear()) return false;
    storage.users.wait();
    while (const unsigned count = storage.transfers_under_way) {
        storage.transfers_under_way.wait(count);
    }
    return true;
}

Ticket settle(Storage& storage, Member& member, Execution& execution, const Operation& operation) {
    Ticket ticket = execution.submit_preparation(member, operation);
    storage.settling.add(ticket);
    storage.users.add(ticket);
    return ticket;
}

bool fits_in_lane(Storage& storage, Member& member, std::span<const Block> blocks) {
    return blocks.size() <= max_blocks_in_lane && is_quiet_but_for(storage, member) &&
           link_to(member).is_best_left_to_member(blocks, storage.host_copy());
}

/// The application's own host memory makes the trip again and again, so pinning it pays.
void pin_if_worthwhile(Storage& storage, const Region& moving, Member& member) {
    const std::uint64_t bytes = moving.size_bytes();
    if (storage.has_user_memory() &&
        bytes >= std::max(Link::staging_threshold_bytes, storage.size_bytes() / 2)) {
        storage.pin_host_copy(member);
    }
}

void clear_on(Storage& storage, const Region& lacking, Member& member, Execution& execution) {
    // Unwritten bytes between the ranges go too: a few long fills beat many short ones.
    const MemoryId memory = storage.memory_of(member);
    const Region zeros = find_missing(storage, Region(lacking.hull()), memory)[MemoryId::zeros];
    Allocation& allocation = storage.allocation_on(member, execution);
    for (const Range& range : zeros.ranges()) {
        clear_range(allocation, range,
                    [&](const Operation& fill) { settle(storage, member, execution, fill); });
    }
    storage.note_copied(zeros, memory);
}

bool upload(Storage& storage, const Region& region, Member& member, Execution& execution) {
    const std::vector<Block> blocks = blocks_to_move(storage, region);
    Allocation& target = storage.allocation_on(member, execution);
    pin_if_worthwhile(storage, region, member);
    if (!execution.options().moves_aside && fits_in_lane(storage, member, blocks) &&
        !member.pending_reads().may_fill(blocks, storage.host_copy())) {
        for (const Block& block : blocks) {
            settle(storage, member, execution,
                   operation::Write{target, block, storage.host_copy()});
        }
    } else {
        if (!quieten(storage, execution)) return false;
        link_to(member).upload(target, blocks, storage.host_copy());
    }
    storage.note_copied(region, storage.memory_of(member));
    return true;
}

bool download_now(Storage& storage, const Region& region, Member& member, Execution& execution) {
    if (!quieten(storage, execution)) return false;
    pin_if_worthwhile(storage, region, member);
    link_to(member).download(storage.allocation_on(member, execution),
                             blocks_to_move(storage, region), storage.host_copy());
    storage.note_copied(region, MemoryId::host);
    return true;
}

bool download(Storage& storage, const Region& region, Member& member, Execution& execution) {
    const std::vector<Block> blocks = blocks_to_move(storage, region);
    pin_if_worthwhile(storage, region, member);
    if (!fits_in_lane(storage, member, blocks) || !execution.is_clear_for(member)) {
        return download_now(storage, region, member, execution);
    }
    execution.come_after(storage.users);
    Allocation& source = storage.allocation_on(member, execution);
    for (const Block& block : blocks) {
        const Ticket ticket =
            settle(storage, member, execution, operation::Read{source, block, storage.host_copy()});
        storage.note_host_write(ticket, region.hull());
    }
    storage.note_copied(region, MemoryId::host);
    return true;
}

}  // namespace

bool make_current(Storage& storage, const Region& region, Member& member, Execution& execution) {
    storage.require_intact(region);
    const MemoryId target = storage.memory_of(member);
    std::map<MemoryId, Region> missing = find_missing(storage, region, target);

    // Bytes pass from one member to another through the host copy.
    Region on_host;
    for (const auto& [source, part] : missing) {
        if (source == MemoryId::zeros) continue;
        if (source != MemoryId::host &&
            !download_now(storage, part, owner_of(storage, source), execution)) {
            return false;
        }
        on_host = unite(on_host, part);
    }
    if (target == MemoryId::host) return true;

    if (!on_host.empty() && !upload(storage, on_host, member, execution)) return false;
    if (missing.contains(MemoryId::zeros)) {
        clear_on(storage, missing[MemoryId::zeros], member, execution);
    }
    return true;
}

bool make_current_on_host(Storage& storage, const Region& region, Execution& execution) {
    storage.require_intact(region);
    return std::ranges::all_of(
        find_missing(storage, region, MemoryId::host), [&](const auto& part) {
            return part.first == MemoryId::zeros ||
                   download(storage, part.second, owner_of(storage, part.first), execution);
        });
}

void retire_to_host(Storage& storage, const Region& region, Execution& execution) {
    [[maybe_unused]] const bool is_quiet = quieten(storage, execution);
    assert(is_quiet);
    storage.require_intact(region);
    Region wanted = region;
    for (const Region& mapped : storage.mapped_for_writing) wanted = subtract(wanted, mapped);
    for (const auto& [source, part] : find_missing(storage, wanted, MemoryId::host)) {
        if (source != MemoryId::zeros)
            download_now(storage, part, owner_of(storage, source), execution);
    }
}

void evict(Storage& storage, Member& member, Execution& execution) {
    if (!storage.takes_room_on(member)) return;
    const MemorySet alone(storage.memory_of(member));
    Region only_there;
    storage.holders.for_each(storage.window_on(member), [&](Range run, MemorySet holders) {
        if (holders == alone && !storage.is_abandoned()) only_there.append(run);
    });
    retire_to_host(storage, only_there, execution);
    storage.drop_window(member);
}

std::uint64_t bytes_to_move(const Storage& storage, const Region& region, Member& member) {
    const MemoryId target = storage.memory_of(member);
    std::uint64_t total = 0;
    for (const auto& [source, part] : find_missing(storage, region, target)) {
        if (source == MemoryId::zeros) continue;
        total += part.size_bytes() * ((source != MemoryId::host) + (target != MemoryId::host));
    }
    return total;
}

}  // namespace yoke::runtime
