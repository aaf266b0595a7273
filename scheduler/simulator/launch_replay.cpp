#include "scheduler/simulator/launch_replay.hpp"

#include <deque>
#include <list>

namespace yoke::scheduler {
namespace {

/// The engine runs shorter launches on the calling thread.
constexpr double inline_seconds = 25e-6;
/// Starting a thread for a member that joins.
constexpr double joining_seconds = 100e-6;
constexpr double merge_passes = 4;

}  // namespace

bool LaunchReplay::was_split() const {
    return std::ranges::any_of(
        ran_, [this](const PieceTiming& piece) { return piece.member != ran_.front().member; });
}

Share LaunchReplay::share_of(MemberId member, Range slabs) const {
    if (step_.outline->whole_reason.empty())
        return step_.outline->share_of(member, step_.groups, slabs);
    Share everything{member, slabs_of(step_.groups, step_.outline->axis, slabs)};
    for (const Step::Use& use : step_.uses)
        everything.accesses.push_back(
            {Region(use.range), use.is_written ? Region(use.range) : Region()});
    return everything;
}

double LaunchReplay::start(const Share& share, double fetched, bool is_in_company) {
    const MemberCosts& member = devices_.costs()[share.member];
    const std::size_t axis = step_.outline->axis;
    PieceTiming& piece = ran_.emplace_back(piece_timing(share, step_.groups, axis));
    const double part = axis == kernel_.curve_axis ? kernel_.curve.work_in(piece.from, piece.to)
                                                   : piece.to - piece.from;
    const double kind_factor = kernel_.kind_factors[static_cast<std::size_t>(member.kind)];
    const LaunchSize size{static_cast<double>(step_.work_items) * (piece.to - piece.from),
                          static_cast<double>(share.groups.group_count())};
    piece.seconds = step_.work * part * (kind_factor > 0 ? kind_factor : 1) /
                    member.rate_for(size) *
                    (is_in_company && member.kind != MemberKind::gpu ? kernel_.company_factor : 1);

    const bool is_inline = member.kind == MemberKind::engine && piece.seconds < inline_seconds;
    const double latency = std::max(member.round_trip_seconds(), member.launch_seconds()) +
                           (member.kind == MemberKind::gpu || is_inline ? 0 : wake_seconds);
    // A member that is still at work starts the next kernel at once.
    const bool is_idle = devices_.free_at(share.member) < fetched;
    const double end =
        devices_.work(share.member, fetched + (is_idle ? latency : 0), piece.seconds, size.groups);
    end_ = std::max(end_, end);
    return end;
}

void LaunchReplay::run_whole(MemberId member) {
    const Share share = share_of(member, {0, step_.groups.size()[step_.outline->axis]});
    start(share, devices_.fetch(step_.uses, share, ready_), false);
    devices_.note_accesses(step_.uses, share);
}

void LaunchReplay::run_shares(const Split& split, bool is_handed_over) {
    double time = ready_ + (is_handed_over ? wake_seconds : 0);
    for (const Share& share : split.shares) time = devices_.fetch(step_.uses, share, time);
    for (const Share& share : split.shares) {
        time += devices_.costs()[share.member].is_emulated
                    ? 0
                    : devices_.costs()[share.member].launch_seconds();
        start(share, time, split.shares.size() > 1);
    }
    for (const Share& share : split.shares) devices_.note_accesses(step_.uses, share);
    if (!split.sharing.merges.empty()) end_ = merge(split, end_ + wake_seconds);
}

double LaunchReplay::merge(const Split& split, double time) {
    double guess = 0;
    for (const Merge& merge : split.sharing.merges) {
        const auto bytes = static_cast<double>(merge.region.size_bytes());
        for (const Share& share : split.shares) {
            const MemoryId memory = devices_.memory_of(share.member);
            devices_.transfer(memory, false, 0, 0, bytes);
            guess += wake_seconds + devices_.costs().transfer_seconds(memory, bytes) +
                     (merge_passes - 1) * bytes / devices_.costs().host_bytes_per_second();
        }
        devices_.buffer(step_.uses[merge.buffer])
            .holders.assign(merge.region, MemorySet(MemoryId::host));
    }
    const double copies = static_cast<double>(split.shares.size());
    return time + (kernel_.merge_seconds > 0 ? kernel_.merge_seconds * copies : guess);
}

void LaunchReplay::run_queue(const Chunks& chunks) {
    std::list<Chunk> waiting(chunks.begin(), chunks.end());
    std::multimap<double, MemberId> free;
    for (std::size_t index = 0; index < devices_.costs().members.size(); ++index)
        free.emplace(ready_ + wake_seconds, static_cast<MemberId>(index));
    while (!free.empty()) {
        const auto [time, member] = *free.begin();
        free.erase(free.begin());
        const auto next = std::ranges::find_if(waiting, [member = member](const Chunk& chunk) {
            return chunk.member == any_member || chunk.member == member;
        });
        if (next == waiting.end()) continue;
        const Share share = share_of(member, next->slabs);
        waiting.erase(next);
        free.emplace(start(share, devices_.fetch(step_.uses, share, time), true) + wake_seconds,
                     member);
        devices_.note_accesses(step_.uses, share);
    }
}

void LaunchReplay::run_pieces(const PiecePlan& plan) {
    struct Ending {
        MemberId member;
        Range slabs;
        double seconds;
    };
    PieceDealer dealer(plan);
    std::multimap<double, Ending> running;
    bool has_help = false;
    const auto feed = [&](MemberId member, double time) {
        for (Range slabs; !(slabs = dealer.deal(member)).empty();) {
            const Share share = share_of(member, slabs);
            const bool is_first = std::ranges::count(ran_, member, &PieceTiming::member) == 0;
            const double free_at = std::max(time, devices_.free_at(member));
            const double end = start(share, devices_.fetch(step_.uses, share, time), has_help);
            devices_.note_accesses(step_.uses, share);
            running.emplace(end,
                            Ending{member, slabs, is_first ? ran_.back().seconds : end - free_at});
        }
        const auto is_own = [member](const auto& entry) { return entry.second.member == member; };
        if (std::ranges::none_of(running, is_own)) dealer.leave(member);
    };
    const auto call_helpers = [&](double time) {
        if (has_help || plan.hands.size() == 1 || !dealer.wants_help() ||
            step_.outline->needs_merge || !step_.outline->whole_reason.empty()) {
            return;
        }
        has_help = true;
        for (const PiecePlan::Hand& hand : std::span(plan.hands).subspan(1))
            dealer.join(hand.member);
        for (const PiecePlan::Hand& hand : std::span(plan.hands).subspan(1))
            feed(hand.member, time + joining_seconds);
    };
    feed(plan.hands.front().member, ready_ + wake_seconds);
    call_helpers(ready_ + wake_seconds);
    while (!running.empty()) {
        const auto [time, ending] = *running.begin();
        running.erase(running.begin());
        dealer.observe(ending.member, ending.slabs, ending.seconds);
        call_helpers(time);
        feed(ending.member, time + wake_seconds);
    }
}

}  // namespace yoke::scheduler
