#include "runtime/core/auto/piece_run.hpp"

#include <condition_variable>
#include <future>

#include "runtime/core/auto/auto_placement.hpp"
#include "runtime/core/concurrent_submitter.hpp"
#include "runtime/core/eligibility.hpp"
#include "runtime/core/recovery.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// How often a member that is being prepared looks whether it is ready.
constexpr std::chrono::microseconds polling_period{500};

/// Groups may run in any order, so a piece needs only to keep clear of those that other members are
/// running at that moment. Until another member joins, a scouting run needs no footprints at all.
class PieceRun {
public:
    PieceRun(const Launch& launch, const ShareSubmitter& submitter, const PiecePlan& plan,
             Execution& execution)
        : launch_(launch),
          code_(*launch.code),
          submitter_(submitter),
          execution_(execution),
          plan_(plan),
          first_(code_.machine().team[plan.hands.front().member]),
          dealer_(plan),
          pieces_(submitter, plan.axis, execution),
          running_(code_.machine().team.members.size()),
          is_blind_(plan.is_scouting) {}

    PieceRun(const PieceRun&) = delete;
    PieceRun& operator=(const PieceRun&) = delete;
    ~PieceRun() {
        const std::scoped_lock lock(mutex_);
        is_over_ = true;
        is_closed_.notify_all();
    }

    /// Nothing has run, and nothing is left, if the first piece was refused.
    Progress run() {
        std::unique_lock lock(mutex_);
        start_next(first_);
        if (pieces_.progress().ran.shares.empty()) return {};
        feed(first_, lock);
        // Those that have joined go on, since the first member may have left the rest to them.
        takes_helpers_ = false;
        is_closed_.notify_all();
        lock.unlock();
        for (std::future<void>& helper : helpers_) helper.get();
        // What is left was in another piece's way, or was for a member that failed.
        for (const Range& slabs : dealer_.take_rest())
            pieces_.run_or_leave(share_of(first_, slabs));
        return pieces_.progress();
    }

private:
    struct Piece {
        Range slabs;
        Share share;
        Ticket ticket;
        std::uint64_t dealt_ns = 0;
    };

    Share share_of(const Member& member, Range slabs) const {
        const GroupBox groups = slabs_of(launch_.shape.all_groups(), plan_.axis, slabs);
        if (!is_blind_) return share_with_footprints(launch_, member.id(), groups);
        Share share = share_of_everything(launch_, member.id());
        share.groups = groups;
        return share;
    }

    bool is_in_the_way(const Share& share) const {
        return std::ranges::any_of(running_, [&](const std::deque<Piece>& pieces) {
            return std::ranges::any_of(pieces, [&](const Piece& piece) {
                return piece.share.member != share.member && interact(piece.share, share);
            });
        });
    }

    bool start_next(Member& member) {
        const Range slabs = is_over_ ? Range{} : dealer_.deal(member.id());
        if (slabs.empty()) return false;
        const std::uint64_t dealt_ns = host_time_ns();
        Share share = share_of(member, slabs);
        try {
            if (!is_in_the_way(share)) {
                const Ticket ticket = pieces_.submit(share);
                running_[member.index()].push_back({slabs, std::move(share), ticket, dealt_ns});
                return true;
            }
        } catch (const ApiError& error) {
            code_.forbid_splits(member, error);
        }
        dealer_.take_back(member.id(), slabs);
        is_over_ = true;
        return false;
    }

    void feed(Member& member, std::unique_lock<std::mutex>& lock) {
        std::deque<Piece>& running = running_[member.index()];
        for (std::uint64_t free_ns = 0;; running.pop_front()) {
            if (&member == &first_) call_helpers();
            while (start_next(member)) {
            }
            if (running.empty()) break;
            const Ticket ticket = running.front().ticket;
            lock.unlock();
            const bool has_succeeded = ticket.has_succeeded();
            const TimeSpan times = ticket.signal->times();
            lock.lock();
            is_over_ |= !has_succeeded;
            if (!has_succeeded) continue;
            const std::uint64_t start_ns =
                std::min(times.start_ns, std::max(free_ns, running.front().dealt_ns));
            free_ns = times.end_ns;
            // A first piece's moves are mostly of data that every piece needs.
            const bool is_first = start_ns == running.front().dealt_ns && !has_run_[member.index()];
            has_run_.set(member.index());
            dealer_.observe(member.id(), running.front().slabs,
                            is_first ? times.seconds() : to_seconds(times.end_ns - start_ns));
        }
        dealer_.leave(member.id());
    }

    void call_helpers() {
        if (!helpers_.empty() || !dealer_.wants_help()) return;
        for (const PiecePlan::Hand& hand : std::span(plan_.hands).subspan(1)) {
            Member& member = code_.machine().team[hand.member];
            helpers_.push_back(std::async(std::launch::async, [this, &member] { help(member); }));
        }
    }

    void help(Member& member) {
        std::unique_lock lock(mutex_);
        Readiness state = Readiness::preparing;
        const auto is_wanted = [this] { return takes_helpers_ && !is_over_; };
        while (is_wanted() &&
               (state = readiness_for_share(launch_, member)) == Readiness::preparing)
            is_closed_.wait_for(lock, polling_period);
        if (!is_wanted() || state != Readiness::ready || !dealer_.wants_help() || !can_see() ||
            !finds_room_on(member)) {
            return dealer_.leave(member.id());
        }
        dealer_.join(member.id());
        feed(member, lock);
    }

    bool finds_room_on(Member& member) {
        try {
            return submitter_.finds_room_on(member, execution_);
        } catch (const ApiError& error) {
            code_.forbid_splits(member, error);
            return false;
        }
    }

    /// Goes over to footprints, if those show that stretches of the launch keep apart.
    bool can_see() {
        if (!is_blind_) return true;
        const MemberWeight halves[] = {{first_.id(), 1}, {first_.id(), 1}};
        const PlanCache::Plan split = plan_safe_split(launch_, code_.summary(), halves, plan_.axis);
        if (split->shares.empty() || split->sharing.interact) return false;
        is_blind_ = false;
        for (Piece& piece : running_[first_.index()]) piece.share = share_of(first_, piece.slabs);
        return true;
    }

    const Launch& launch_;
    KernelCode& code_;
    const ShareSubmitter& submitter_;
    Execution& execution_;
    const PiecePlan& plan_;
    Member& first_;

    std::mutex mutex_;  ///< Guards the rest, and stands for the StorageLock among the feeders.
    std::condition_variable is_closed_;  ///< To further helpers.
    PieceDealer dealer_;
    ConcurrentSubmitter pieces_;
    std::vector<std::deque<Piece>> running_;  ///< By member.
    MemberMask has_run_;
    bool is_blind_;
    bool takes_helpers_ = true;
    bool is_over_ = false;                    ///< No more is dealt.
    std::vector<std::future<void>> helpers_;  ///< Last, so that they end first.
};

}  // namespace

bool run_in_pieces(const Launch& launch, const ShareSubmitter& submitter,
                   const Placement& placement, Execution& execution) {
    const PiecePlan& plan = *placement.choice->pieces;
    const Team& team = launch.code->machine().team;
    execution.time_operations();
    Reservation reservation(launch, submitter, execution);
    if (submitter.has_mapped_buffer() ||
        !submitter.finds_room_on(team[plan.hands.front().member], execution)) {
        return false;
    }
    for (const PiecePlan::Hand& hand : plan.hands) execution.note_taker(team[hand.member]);
    Checkpoint checkpoint(launch, submitter, execution);
    try {
        const Progress progress = PieceRun(launch, submitter, plan, execution).run();
        if (progress.ran.shares.empty()) return false;
        const std::vector<Share> undone = checkpoint.wait_for(progress.ran.shares, progress.left);
        if (undone.empty()) report_shares(launch, placement, progress.ran, std::nullopt, execution);
        run_elsewhere(launch, undone, {}, reservation, execution);
        return true;
    } catch (...) {
        if (!execution.submitted().empty()) {
            const Share all =
                share_with_footprints(launch, team.lead_id, launch.shape.all_groups());
            reservation.note_lost({&all, 1});
        }
        throw;
    }
}

}  // namespace yoke::runtime
