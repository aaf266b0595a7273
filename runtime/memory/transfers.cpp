#include "runtime/memory/transfers.hpp"

#include <map>

#include "runtime/memory/coherence.hpp"
#include "runtime/support/host_copier.hpp"
#include "runtime/support/log.hpp"
#include "scheduler/window.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// A copy or fill in more pieces than this is quicker on one member, even if data must move.
constexpr std::size_t max_pieces = 64;

template <class Place>
using Parts = std::map<Place, std::vector<Block>>;

/// Cuts a block where the map's value changes, and sorts the pieces by `place_of(value)`.
template <class Value>
auto divide(const Block& block, const RegionMap<Value>& map, auto&& place_of) {
    Parts<decltype(place_of(map.at(0)))> parts;
    const Range span = hull(block.extent, block.buffer);
    const auto first_place = place_of(map.at(span.begin));
    bool is_one_place = true;
    map.for_each(span, [&](Range, Value value) { is_one_place &= place_of(value) == first_place; });
    if (is_one_place) {
        parts[first_place].push_back(block);
        return parts;
    }
    for_each_row(block, [&](Range row, std::uint64_t other_offset) {
        map.for_each(row, [&](Range run, Value value) {
            append_row(parts[place_of(value)], run, other_offset + (run.begin - row.begin));
        });
    });
    return parts;
}

template <class Place>
std::size_t piece_count(const Parts<Place>& parts) {
    std::size_t count = 0;
    for (const auto& [place, blocks] : parts) count += blocks.size();
    return count;
}

/// A box with too many rows to list stands for its hull.
bool is_listable(const Extent& extent) {
    return extent.row_count() <= max_listed_ranges;
}

/// Readies a box to be overwritten on `member`: if its hull must stand for it, that moves there.
bool prepare_overwrite(Storage& storage, const Extent& extent, const Layout& layout, Member& member,
                       Execution& execution) {
    if (is_listable(extent)) return true;
    return execution.is_clear_for(member) &&
           make_current(storage, Region(hull(extent, layout)), member, execution);
}

/// The same in the host copy.
bool prepare_host_overwrite(Storage& storage, const Extent& extent, const Layout& layout,
                            Execution& execution) {
    return is_listable(extent) ||
           make_current_on_host(storage, Region(hull(extent, layout)), execution);
}

/// The range that some blocks, in any order, span at one of their ends.
Range hull_of(std::span<const Block> blocks, Layout Block::*end) {
    Range all;
    for (const Block& block : blocks) all = hull(all, hull(block.extent, block.*end));
    return all;
}

void note_overwritten(Storage& storage, const Extent& extent, const Layout& layout,
                      MemoryId memory) {
    ++storage.version;
    if (storage.is_held_only_by(hull(extent, layout), memory)) return;
    storage.note_written(covering_region(extent, layout), memory);
}

/// Counts a transfer that goes on after the lock is released, so that other commands may be
/// submitted meanwhile.
class UnlockedTransfer {
public:
    UnlockedTransfer(Storage& storage, StorageLock& lock, Execution& execution)
        : storage_(storage) {
        ++storage_.transfers_under_way;
        lock.unlock();
        execution.begin_host_work();
    }
    UnlockedTransfer(const UnlockedTransfer&) = delete;
    UnlockedTransfer& operator=(const UnlockedTransfer&) = delete;
    ~UnlockedTransfer() {
        if (--storage_.transfers_under_way == 0) storage_.transfers_under_way.notify_all();
    }

private:
    Storage& storage_;
};

/// One memory's part of a read or write.
struct Leg {
    MemoryId memory{};
    std::vector<Block> blocks;
    Member* member = nullptr;  ///< Null for the host copy and for zeros.
    Allocation* allocation = nullptr;
};

std::vector<Leg> legs_of(Storage& storage, Parts<MemoryId>&& parts, Execution& execution) {
    std::vector<Leg> legs;
    for (auto& [memory, blocks] : parts) {
        Leg& leg = legs.emplace_back(Leg{memory, std::move(blocks)});
        if (memory == MemoryId::host || memory == MemoryId::zeros) continue;
        leg.member = &storage.team()[static_cast<MemberId>(memory)];
        leg.allocation = &storage.allocation_on(*leg.member, execution);
    }
    return legs;
}

bool goes_in_lane(const std::vector<Leg>& legs, const std::byte* host) {
    const Leg& leg = legs.front();
    return legs.size() == 1 && leg.member && leg.blocks.size() == 1 &&
           link_to(*leg.member).is_best_left_to_member(leg.blocks, host);
}

/// The member to ask for a small block that is all in its own memory and not on the host; else
/// null. Programs read a flag back after every step, so this case skips the planning.
Member* holder_of_small(const Storage& storage, const Block& block) {
    if (block.extent.size_bytes() >= Link::staging_threshold_bytes) return nullptr;
    const std::optional<MemorySet> holders =
        storage.holders.uniform(hull(block.extent, block.buffer));
    if (!holders || holders->nearest() >= MemoryId::zeros) return nullptr;
    return &storage.team()[static_cast<MemberId>(holders->nearest())];
}

/// Whether the calling thread may carry out the legs itself, now.
bool may_transfer_here(const std::vector<Leg>& legs, Execution& execution) {
    constexpr std::uint64_t quick_bytes = 256 << 10;
    const bool is_quick = std::ranges::all_of(
        legs, [](const Leg& leg) { return !leg.member && size_bytes(leg.blocks) <= quick_bytes; });
    return (is_quick || execution.options().may_block) && execution.is_clear();
}

/// Tells `auto` how long a large read or write took, if all of it was in one member's memory.
class CopyTimer {
public:
    /// Under the lock.
    CopyTimer(Storage& storage, const std::vector<Leg>& legs) : storage_(storage) {
        constexpr std::uint64_t least_bytes = 2 << 20;
        const Leg& leg = legs.front();
        if (legs.size() > 1 || size_bytes(leg.blocks) < least_bytes) return;
        const MemberId user = storage.last_user.at(leg.blocks.front().buffer.offset);
        // Fresh pages are several times as slow, and say little about the next copy.
        const bool is_fresh = leg.memory == MemoryId::host && !storage.has_host_copy();
        if (is_fresh || storage.memory_of(storage.team()[user]) != leg.memory) return;
        copy_ = {user, static_cast<double>(size_bytes(leg.blocks))};
        start_ns_ = host_time_ns();
    }

    /// With the lock released.
    void stop() {
        if (copy_.bytes == 0) return;
        copy_.seconds = to_seconds(host_time_ns() - start_ns_);
        storage_.note_if_idle(copy_);
    }

private:
    Storage& storage_;
    TimedCopies copy_;
    std::uint64_t start_ns_ = 0;
};

/// Submits a read or write. One that blocks must not hold the lock meanwhile.
void submit_transfer(Storage& storage, StorageLock& lock, Member& member, auto transfer,
                     Execution& execution) {
    transfer.blocking = execution.options().caller_waits;
    if (transfer.blocking) {
        const UnlockedTransfer unlocked(storage, lock, execution);
        execution.submit(member, transfer);
    } else {
        storage.users.add(execution.submit(member, transfer));
    }
}

void write_in_lane(Storage& storage, StorageLock& lock, const Leg& leg, const std::byte* host,
                   Execution& execution) {
    const Block& block = leg.blocks.front();
    const operation::Write write{*leg.allocation, block, host, execution.options().caller_waits};
    if (storage.is_held_only_by(hull(block.extent, block.buffer), leg.memory)) {
        ++storage.version;
        return submit_transfer(storage, lock, *leg.member, write, execution);
    }
    // The record changes only once the member has taken the write, so the lock is kept.
    storage.users.add(execution.submit(*leg.member, write));
    note_overwritten(storage, block.extent, block.buffer, leg.memory);
}

void write_leg(Storage& storage, const Leg& leg, const std::byte* host) {
    if (leg.member) return link_to(*leg.member).upload(*leg.allocation, leg.blocks, host);
    for (const Block& part : leg.blocks)
        copy_on_host({part.extent, host, part.other, storage.host_copy(), part.buffer});
}

/// Each byte goes to its last user, or to the host copy if that has no room for it. Nothing if
/// readying the buffer would have had to block.
std::optional<Parts<MemoryId>> divide_write(Storage& storage, const Block& block,
                                            Execution& execution) {
    const Team& team = storage.team();
    if (!is_listable(block.extent)) {
        Member& member = team[storage.last_user.at(block.buffer.offset)];
        const bool has_room =
            storage.finds_room(member, hull(block.extent, block.buffer), execution);
        if (!(has_room ? prepare_overwrite(storage, block.extent, block.buffer, member, execution)
                       : prepare_host_overwrite(storage, block.extent, block.buffer, execution))) {
            return std::nullopt;
        }
        return Parts<MemoryId>{{has_room ? storage.memory_of(member) : MemoryId::host, {block}}};
    }
    Parts<MemoryId> parts = divide(block, storage.last_user,
                                   [&](MemberId user) { return storage.memory_of(team[user]); });
    std::vector<Block> homeless;
    std::erase_if(parts, [&](const auto& part) {
        const auto& [memory, blocks] = part;
        if (memory == MemoryId::host ||
            storage.finds_room(team[static_cast<MemberId>(memory)], hull_of(blocks, &Block::buffer),
                               execution)) {
            return false;
        }
        homeless.insert(homeless.end(), blocks.begin(), blocks.end());
        return true;
    });
    for (const Block& part : homeless) parts[MemoryId::host].push_back(part);
    return parts;
}

/// Sees to it that each of the parts' members may be submitted to.
bool is_clear_for_all(const Team& team, const Parts<MemberId>& parts, Execution& execution) {
    return parts.size() == 1 ? execution.is_clear_for(team[parts.begin()->first])
                             : execution.is_clear();
}

/// A buffer's parts may end anywhere, but an image cannot take half a pixel.
bool keeps_pixels_whole(const Parts<MemberId>& parts, const Storage& target) {
    if (!target.image()) return true;
    const auto is_whole = [unit = target.image()->layout.pixel_bytes](const Block& part) {
        return (part.extent.width_bytes | part.other.offset | part.other.row_pitch) % unit == 0;
    };
    return std::ranges::all_of(
        parts, [&](const auto& part) { return std::ranges::all_of(part.second, is_whole); });
}

/// Each member copies the bytes that it last used, so a copy of a split buffer moves nothing.
Parts<MemberId> divide_copy(Storage& source, Storage& target, const Block& block) {
    const MemberId first_user = source.last_user.at(block.buffer.offset);
    if (&source == &target) {
        // Two sub-buffers may have different pitches, which drivers refuse within their parent.
        const bool pitches_agree = block.buffer.row_pitch == block.other.row_pitch &&
                                   block.buffer.slice_pitch == block.other.slice_pitch;
        return {{first_user,
                 pitches_agree ? std::vector{block} : cut_block(block, block.extent.width_bytes)}};
    }
    if (is_listable(block.extent)) {
        Parts<MemberId> parts = divide(block, source.last_user, [](MemberId user) { return user; });
        if (piece_count(parts) <= max_pieces && keeps_pixels_whole(parts, target)) return parts;
    }
    return {{first_user, {block}}};
}

bool members_can_copy(Storage& source, Storage& target, const Parts<MemberId>& parts,
                      const Execution& execution) {
    return std::ranges::all_of(parts, [&](const auto& part) {
        Member& member = source.team()[part.first];
        return source.finds_room(member, hull_of(part.second, &Block::buffer), execution) &&
               target.finds_room(member, hull_of(part.second, &Block::other), execution);
    });
}

/// Whether the calling thread may work on the host copy, now.
bool may_work_on_host(Execution& execution) {
    if (!execution.options().may_block || !execution.is_clear()) return false;
    execution.begin_host_work();
    return true;
}

bool copy_in_host_copies(Storage& source, Storage& target, const Block& block,
                         Execution& execution) {
    const auto& [extent, in_source, in_target] = block;
    if (!may_work_on_host(execution) ||
        !make_current_on_host(source, covering_region(extent, in_source), execution) ||
        !prepare_host_overwrite(target, extent, in_target, execution) || !execution.is_clear()) {
        return false;
    }
    copy_on_host({extent, source.host_copy(), in_source, target.host_copy(), in_target});
    note_overwritten(target, extent, in_target, MemoryId::host);
    return true;
}

bool fill_pixels_in_host_copy(Storage& storage, const PixelFill& fill, Execution& execution) {
    if (!may_work_on_host(execution) ||
        !prepare_host_overwrite(storage, fill.extent, fill.layout, execution) ||
        !execution.is_clear()) {
        return false;
    }
    fill_rows_on_host(storage.host_copy(), fill.extent, fill.layout,
                      encode_pixel(fill.format, fill.colour));
    note_overwritten(storage, fill.extent, fill.layout, MemoryId::host);
    return true;
}

}  // namespace

Region covering_region(const Extent& extent, const Layout& layout) {
    return is_listable(extent) ? region_of(extent, layout) : Region(hull(extent, layout));
}

bool write_buffer(Storage& storage, const Block& whole, const std::byte* host,
                  Execution& execution) {
    const std::array storages{&storage};
    StorageLock lock(storages, execution);
    if (!lock) return false;

    if (storage.affinity.next_home && whole.extent.size_bytes() == storage.size_bytes())
        storage.last_user.assign(Range{0, storage.size_bytes()}, *storage.affinity.next_home);
    std::optional<Parts<MemoryId>> parts = divide_write(storage, simplified(whole), execution);
    if (!parts) return false;
    const std::vector<Leg> legs = legs_of(storage, std::move(*parts), execution);

    const bool in_lane =
        goes_in_lane(legs, host) && !legs[0].member->pending_reads().may_fill(legs[0].blocks, host);
    if (!(in_lane ? execution.is_clear_for(*legs[0].member) : may_transfer_here(legs, execution))) {
        return false;
    }
    storage.affinity.note_copy(whole.extent.size_bytes());
    if (in_lane) {
        write_in_lane(storage, lock, legs[0], host, execution);
        return true;
    }

    CopyTimer timer(storage, legs);
    for (const Leg& leg : legs) {
        if (!leg.member) storage.host_copy();  // It may fail, and so comes before any change.
    }
    for (const Leg& leg : legs) {
        for (const Block& part : leg.blocks) {
            note_overwritten(storage, part.extent, part.buffer, leg.memory);
        }
    }

    try {
        const UnlockedTransfer unlocked(storage, lock, execution);
        for (const Leg& leg : legs) write_leg(storage, leg, host);
    } catch (...) {
        const StorageLock again(storages);
        storage.note_lost(covering_region(whole.extent, whole.buffer));
        throw;
    }
    timer.stop();
    return true;
}

bool read_buffer(Storage& storage, const Block& block, std::byte* host, Execution& execution) {
    const std::array storages{&storage};
    StorageLock lock(storages, execution);
    if (!lock) return false;

    if (!storage.is_intact()) storage.require_intact(covering_region(block.extent, block.buffer));
    if (Member* member = holder_of_small(storage, block)) {
        if (!execution.is_clear_for(*member)) return false;
        storage.affinity.note_copy(block.extent.size_bytes());
        submit_transfer(storage, lock, *member,
                        operation::Read{storage.allocation_on(*member, execution), block, host},
                        execution);
        return true;
    }
    const auto nearest = [](MemorySet holders) { return holders.nearest(); };
    const std::vector<Leg> legs =
        legs_of(storage, divide(simplified(block), storage.holders, nearest), execution);
    const bool in_lane = goes_in_lane(legs, host);
    if (!(in_lane ? execution.is_clear_for(*legs[0].member) : may_transfer_here(legs, execution)))
        return false;
    storage.affinity.note_copy(block.extent.size_bytes());
    if (in_lane) {
        const operation::Read read{*legs[0].allocation, legs[0].blocks[0], host};
        submit_transfer(storage, lock, *legs[0].member, read, execution);
        return true;
    }

    CopyTimer timer(storage, legs);
    const UnlockedTransfer unlocked(storage, lock, execution);
    for (const Leg& leg : legs) {
        if (leg.member) {
            link_to(*leg.member).download(*leg.allocation, leg.blocks, host);
            continue;
        }
        const std::byte* source = leg.memory == MemoryId::host ? storage.host_copy() : nullptr;
        for (const Block& part : leg.blocks) {
            copy_on_host({part.extent, source, part.buffer, host, part.other});
        }
    }
    timer.stop();
    return true;
}

bool copy_buffer(Storage& source, Storage& target, const Block& whole, Execution& execution) {
    const std::array storages{std::min(&source, &target), std::max(&source, &target)};
    const StorageLock lock({storages.data(), &source == &target ? 1U : 2U}, execution);
    if (!lock) return false;

    const Parts<MemberId> parts = divide_copy(source, target, simplified(whole));
    if (!members_can_copy(source, target, parts, execution)) {
        return copy_in_host_copies(source, target, whole, execution);
    }
    if (!is_clear_for_all(source.team(), parts, execution)) return false;
    for (const auto& [id, blocks] : parts) {
        Member& member = source.team()[id];
        source.allocation_on(member, execution);
        target.allocation_on(member, execution);
        for (const auto& [extent, in_source, in_target] : blocks) {
            if (!make_current(source, covering_region(extent, in_source), member, execution) ||
                !prepare_overwrite(target, extent, in_target, member, execution)) {
                return false;
            }
        }
    }
    for (const auto& [id, blocks] : parts) {
        Member& member = source.team()[id];
        for (const Block& block : blocks) {
            const Ticket& ticket = execution.submit(
                member, operation::Copy{source.allocation_on(member, execution),
                                        target.allocation_on(member, execution), block});
            source.users.add(ticket);
            target.users.add(ticket);
            target.note_write(ticket, hull(block.extent, block.other));
            note_overwritten(target, block.extent, block.other, target.memory_of(member));
            target.last_user.assign(hull(block.extent, block.other), id);
        }
    }
    return true;
}

bool fill_buffer(Storage& storage, Range range, std::span<const std::byte> pattern,
                 Execution& execution) {
    const std::array storages{&storage};
    const StorageLock lock(storages, execution);
    if (!lock) return false;

    SmallVector<std::pair<Range, MemberId>, 2> pieces;
    storage.last_user.for_each(range, [&](Range run, MemberId user) {
        // A piece holds whole patterns.
        const std::uint64_t end = run.end / pattern.size() * pattern.size();
        const std::uint64_t begin = pieces.empty() ? range.begin : pieces.back().first.end;
        if (end > begin) pieces.push_back({{begin, end}, user});
    });
    if (pieces.size() > max_pieces) pieces = {{range, pieces.front().second}};

    const Team& team = storage.team();
    const auto has_room = [&](const auto& piece) {
        return storage.finds_room(team[piece.second], piece.first, execution);
    };
    if (!std::ranges::all_of(pieces, has_room)) {
        if (!may_work_on_host(execution)) return false;
        fill_on_host({storage.host_copy() + range.begin, range.size()}, pattern);
        storage.note_written(Region(range), MemoryId::host);
        return true;
    }
    if (!(pieces.size() == 1 ? execution.is_clear_for(team[pieces[0].second])
                             : execution.is_clear())) {
        return false;
    }
    for (const auto& [piece, user] : pieces) {
        Member& member = team[user];
        const operation::Fill fill{storage.allocation_on(member, execution), piece, pattern};
        storage.users.add(execution.submit(member, fill));
        storage.note_write(execution.submitted().back(), piece);
        note_overwritten(storage, {piece.size()}, {piece.begin}, storage.memory_of(member));
    }
    return true;
}

bool fill_image(Storage& storage, const PixelFill& fill, Execution& execution) {
    const std::array storages{&storage};
    const StorageLock lock(storages, execution);
    if (!lock) return false;

    Member& member = storage.team()[storage.last_user.at(fill.layout.offset)];
    if (!storage.finds_room(member, hull(fill.extent, fill.layout), execution)) {
        return fill_pixels_in_host_copy(storage, fill, execution);
    }
    if (!execution.is_clear_for(member) ||
        !prepare_overwrite(storage, fill.extent, fill.layout, member, execution)) {
        return false;
    }
    storage.users.add(execution.submit(
        member, operation::FillPixels{storage.allocation_on(member, execution), fill}));
    storage.note_write(execution.submitted().back(), hull(fill.extent, fill.layout));
    note_overwritten(storage, fill.extent, fill.layout, storage.memory_of(member));
    return true;
}

void initialise_buffer(Storage& storage, const Block& block, const std::byte* host) {
    const Range all{0, storage.size_bytes()};
    constexpr std::uint64_t small_bytes = 64 << 10;
    // Making a small buffer should not call a driver, and the copy's upload will not block.
    if (all.size() > small_bytes) {
        Tickets none;
        Execution execution(none, {.may_block = true, .caller_waits = true});
        try {
            if (write_buffer(storage, block, host, execution)) return;
        } catch (const ApiError& error) {
            log(LogLevel::info, "a new buffer stays on the host: {}", error.what());
        }
    }
    copy_on_host({block.extent, host, block.other, storage.host_copy(), block.buffer});
    const std::array storages{&storage};
    const StorageLock lock(storages);
    storage.note_written(Region(all), MemoryId::host);
}

}  // namespace yoke::runtime
