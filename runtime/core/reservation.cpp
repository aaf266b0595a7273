#include "runtime/core/reservation.hpp"

#include <future>

#include "runtime/memory/coherence.hpp"
#include "runtime/memory/residents.hpp"

namespace yoke::runtime {

using namespace scheduler;

Reservation::Reservation(const Launch& launch, const ShareSubmitter& submitter,
                         Execution& execution)
    : launch_(launch),
      submitter_(submitter),
      execution_(execution),
      storages_(storages_of(launch)) {
    execution_.wait_until_clear();
    lock();
}

void Reservation::lock() {
    lock_.emplace(submitter_.lock_order(), execution_);
    execution_.wait_until_clear();
}

void Reservation::release() {
    for (Part& part : parts_) part.stream.reset();
    lock_.reset();
    claims_.clear();
}

Member* Reservation::secure(PlanCache::Plan split) {
    if (!lock_) lock();
    split_ = std::move(split);
    parts_.clear();
    for (const Share& share : split_->shares)
        parts_.push_back({launch_.code->machine().team[share.member]});
    const auto has_room = [this](const Part& part) {
        return submitter_.finds_room_on(part.member, execution_);
    };
    if (std::ranges::all_of(parts_, has_room)) return nullptr;

    // Each failure has lowered a capacity, so the shares are fitted again.
    do {
        if (Member* too_small = fit_shares()) return too_small;
        release();
        claim_ledgers();
    } while (!place_all());

    // Slots cannot be evicted, so whoever needs their room must wait for the stream's end.
    if (!has_streams()) claims_.clear();
    return nullptr;
}

bool Reservation::has_streams() const {
    return std::ranges::any_of(parts_, [](const Part& part) { return part.stream != nullptr; });
}

void Reservation::note_lost(std::span<const Share> shares) {
    if (!lock_) lock_.emplace(submitter_.lock_order());
    for (const Share& share : shares) submitter_.note_lost(share);
    TicketList& tickets = execution_.submitted();
    for (const Ticket& ticket : tickets) ticket.has_succeeded();
    tickets.clear();
}

Member* Reservation::fit_shares() {
    if (!lock_) lock();
    for (std::size_t share = 0; share < parts_.size(); ++share) {
        Part& part = parts_[share];
        std::optional<Fitting> fitting =
            fit_share(launch_, split_, share, index_reader(launch_, execution_));
        if (!fitting) return &part.member;
        part.stream.reset();
        part.fitting = std::move(*fitting);
    }
    return nullptr;
}

void Reservation::claim_ledgers() {
    for (const auto& member : launch_.code->machine().team.members) {
        if (std::ranges::count(split_->shares, member->id(), &Share::member) > 0)
            claims_.emplace_back(ledger_of(*member));
    }
}

/// Ends with the buffers locked, if it succeeds.
bool Reservation::place_all() {
    lock();
    for (auto part = parts_.begin(); part != parts_.end();) {
        const std::optional<std::uint64_t> wanted_bytes = choose_windows_for(*part);
        if (!wanted_bytes) return false;
        if (*wanted_bytes <= ledger_of(part->member).room_bytes()) {
            ++part;
            continue;
        }
        lock_.reset();
        if (!make_room(part->member, *wanted_bytes)) return false;
        lock();
        part = parts_.begin();
    }
    return std::ranges::all_of(parts_, [this](Part& part) { return allocate(part); });
}

/// Evicts the windows that do not serve. Returns how much is still to be allocated.
std::optional<std::uint64_t> Reservation::choose_windows_for(Part& part) {
    Member& member = part.member;
    const std::uint64_t slot_bytes =
        part.fitting.stream ? StreamRun::slot_cost_bytes(*part.fitting.stream) : 0;
    MemoryBudget budget = budget_for(launch_, member);
    if (slot_bytes > budget.total_bytes) return std::nullopt;
    budget.total_bytes -= slot_bytes;

    std::vector<WindowRequest> requests;
    for (std::size_t i = 0; i < storages_.size(); ++i) {
        const Storage& storage = *storages_[i];
        requests.push_back({storage.size_bytes(), part.fitting.windows[i],
                            storage.takes_room_on(member) ? storage.window_on(member) : Range{}});
    }
    const std::uint64_t room_bytes = ledger_of(member).room_bytes();
    auto windows = choose_windows(requests, budget, room_bytes - std::min(slot_bytes, room_bytes));
    if (!windows) return std::nullopt;
    part.windows = std::move(*windows);

    std::uint64_t wanted_bytes = slot_bytes;
    for (std::size_t i = 0; i < storages_.size(); ++i) {
        if (part.windows[i] == requests[i].held) continue;
        evict(*storages_[i], member, execution_);
        wanted_bytes += budget.cost_of(part.windows[i].size());
    }
    for (const auto& argument : launch_.arguments.list) {
        const Buffer* buffer = argument.buffer.get();
        if (buffer && !buffer->has_view_on(member)) wanted_bytes += buffer->view_cost_bytes(member);
    }
    return wanted_bytes;
}

/// False if the capacity is no longer enough.
bool Reservation::make_room(Member& member, std::uint64_t size_bytes) const {
    Ledger& ledger = ledger_of(member);
    while (ledger.room_bytes() < size_bytes) {
        if (ledger.capacity_bytes() < size_bytes) return false;
        // The launch's own copies go last: other views of them may be what takes the room.
        if (residents().evict_one(member, storages_) || residents().evict_one(member, {})) continue;
        // What is left is another thread's, and is about to end or to become a copy that can go.
        ledger.wait_briefly();
    }
    return true;
}

bool Reservation::allocate(Part& part) {
    if (const auto& stream = part.fitting.stream) {
        part.stream = std::make_unique<StreamRun>(launch_, submitter_, *stream, execution_);
        if (!part.stream->take_slots()) return false;
    }
    for (std::size_t i = 0; i < storages_.size(); ++i) {
        if (part.windows[i].empty() || storages_[i]->takes_room_on(part.member)) continue;
        if (!storages_[i]->make_window(part.member, part.windows[i], execution_)) return false;
    }
    return submitter_.finds_room_for_images(part.member, execution_);
}

const Share& Reservation::resident_part(std::size_t share) const {
    const Part& part = parts_[share];
    return part.stream ? part.fitting.stream->resident : split_->shares[share];
}

void Reservation::bring_data(std::size_t share) {
    submitter_.bring_data_now(resident_part(share), execution_);
    if (parts_[share].stream) parts_[share].stream->gather();
}

void Reservation::submit(std::size_t index) {
    Part& part = parts_[index];
    const Share& share = split_->shares[index];
    if (part.stream) {
        part.stream->start();
    } else if (part.fitting.windowed_kernel && !submitter_.is_covered_on(part.member)) {
        WindowedCall call(launch_, submitter_, part.member, *part.fitting.windowed_kernel,
                          takes_share_argument(launch_, share.groups), execution_);
        submitter_.submit(part.member, call.operation_for(share.groups), execution_);
    } else if (share.groups == launch_.shape.all_groups()) {
        submitter_.submit_whole(part.member, execution_);
    } else {
        submitter_.submit_share(share, execution_);
    }
    part.is_submitted = true;
}

void Reservation::run_streams() {
    std::vector<StreamRun*> streams;
    for (const Part& part : parts_) {
        if (part.stream && part.is_submitted) streams.push_back(part.stream.get());
    }
    if (streams.empty()) return;
    for (const Ticket& ticket : execution_.submitted()) ticket.lane->flush();

    std::exception_ptr failure;
    try {
        std::vector<std::future<void>> others;
        for (StreamRun* stream : std::span(streams).subspan(1))
            others.push_back(std::async(std::launch::async, &StreamRun::run, stream));
        streams.front()->run();
        for (std::future<void>& other : others) other.get();
    } catch (...) {
        failure = std::current_exception();
    }
    for (StreamRun* stream : streams) stream->conclude();
    if (!failure) return;
    note_lost(split_->shares);
    std::rethrow_exception(failure);
}

void Reservation::finish() {
    std::vector<const Share*> submitted;
    for (std::size_t share = 0; share < parts_.size(); ++share) {
        if (parts_[share].is_submitted) submitted.push_back(&resident_part(share));
    }
    submitter_.note_accesses(submitted);
    run_streams();
}

bool Reservation::run_alone(PlanCache::Plan split) {
    if (secure(std::move(split))) return false;
    bring_data(0);
    submit(0);
    finish();
    return true;
}

}  // namespace yoke::runtime
