#include "runtime/core/recovery.hpp"

#include "runtime/core/tracing.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// If so, a share's results may have gone to other memories, over the bytes that it started from.
bool are_entangled(std::span<const Share> failed, std::span<const Share> others) {
    return std::ranges::any_of(failed, [&](const Share& share) {
        return std::ranges::any_of(
            others, [&](const Share& other) { return &other != &share && interact(share, other); });
    });
}

}  // namespace

bool may_lose_a_member(const Launch& launch, const Split& split) {
    return std::ranges::any_of(split.shares, [&](const Share& share) {
        return !launch.code->machine().team[share.member].profile().is_engine;
    });
}

Checkpoint::Checkpoint(const Launch& launch, const ShareSubmitter& submitter, Execution& execution)
    : launch_(launch), submitter_(submitter), execution_(execution) {
    for (const Storage* storage : submitter.storages()) records_.push_back(storage->record());
}

bool Checkpoint::has_left_results(const Ticket& ticket) const {
    Member& member = ticket.lane->member();
    const auto is_on_host = [&](const Storage* storage) {
        return storage->memory_of(member) == MemoryId::host;
    };
    return !member.is_lost() ||
           (ticket.is_known_done() && std::ranges::all_of(submitter_.storages(), is_on_host));
}

Share Checkpoint::with_accesses(const Share& share) const {
    return share.accesses.empty() ? share_with_footprints(launch_, share.member, share.groups)
                                  : share;
}

std::vector<Share> Checkpoint::wait_for(std::span<const Share> ran, std::span<const Share> left) {
    std::vector<Share> undone;
    for (const Share& share : left) undone.push_back(with_accesses(share));
    TicketList& tickets = execution_.submitted();
    assert(tickets.size() == ran.size());
    Tickets all;
    all.add(tickets);
    try {
        all.wait();
    } catch (const LossError& error) {
        log(LogLevel::debug, "{}", error.what());
    }
    if (std::ranges::all_of(tickets, std::bind_front(&Checkpoint::has_left_results, this)))
        return undone;

    std::vector<Share> kept;
    std::vector<Share> failed;
    TicketList kept_tickets;
    for (std::size_t index = 0; index < ran.size(); ++index) {
        const bool is_kept = has_left_results(tickets[index]);
        (is_kept ? kept : failed).push_back(with_accesses(ran[index]));
        if (is_kept) kept_tickets.push_back(tickets[index]);
    }
    tickets = std::move(kept_tickets);
    go_back(kept, failed);
    const bool was_alone =
        std::ranges::count(ran, ran.front().member, &Share::member) == std::ssize(failed) &&
        kept.empty();
    if (!was_alone && (are_entangled(failed, failed) || are_entangled(failed, kept) ||
                       are_entangled(failed, undone))) {
        for (const Share& share : ran) submitter_.note_lost(with_accesses(share));
        throw LossError("a lost member's share cannot run again by itself");
    }
    if (kept.empty()) throw LossError("every member that ran the launch is lost");
    undone.insert(undone.begin(), failed.begin(), failed.end());
    return undone;
}

void Checkpoint::go_back(std::span<const Share> kept, std::span<const Share> failed) {
    const Team& team = launch_.code->machine().team;
    for (std::size_t index = 0; index < records_.size(); ++index) {
        Storage& storage = *submitter_.storages()[index];
        Region written;
        for (const Share& share : kept) written = unite(written, share.accesses[index].written);
        storage.restore(records_[index], written);
        for (const Share& share : failed)
            storage.note_spoilt(share.accesses[index].written,
                                storage.memory_of(team[share.member]));
    }
}

void run_elsewhere(const Launch& launch, std::span<const Share> shares, Refusers refusers,
                   Reservation& reservation, Execution& execution) {
    if (!shares.empty()) execution.pass_over_losses();
    while (!shares.empty()) {
        Member* member = stand_in_for_share(launch, refusers);
        require(member, CL_OUT_OF_RESOURCES, "no member can take a share that another has failed");
        Share share = shares.front();
        share.member = member->id();
        try {
            if (reservation.run_alone(std::make_shared<Split>(Split{{share}}))) {
                execution.submitted().back().wait();
                trace::note_share(share);
                shares = shares.subspan(1);
                continue;
            }
        } catch (const DriverRefusal& refusal) {
            launch.code->forbid_splits(*member, refusal);
        }
        refusers.push_back(member);
    }
}

}  // namespace yoke::runtime
