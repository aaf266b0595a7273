#include "runtime/core/split_run.hpp"

#include "runtime/core/auto/auto_placement.hpp"
#include "runtime/core/balancer.hpp"
#include "runtime/core/chunk_queue.hpp"
#include "runtime/core/dealing.hpp"
#include "runtime/core/overflow.hpp"
#include "runtime/core/reconciler.hpp"
#include "runtime/core/recovery.hpp"
#include "runtime/core/tracing.hpp"
#include "runtime/core/verification.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

constexpr std::string_view data_refused = "a member could not take its data";

class SplitRun {
public:
    SplitRun(const Launch& launch, const ShareSubmitter& submitter, const Placement& placement,
             Execution& execution)
        : launch_(launch),
          code_(*launch.code),
          submitter_(submitter),
          placement_(placement),
          weights_(placement.split_weights()),
          facts_(placement.facts.get()),
          split_(placement.split),
          execution_(execution),
          reservation_(launch, submitter, execution) {}

    std::string_view run() {
        try {
            return prepare_and_run();
        } catch (...) {
            if (!execution_.submitted().empty() || machine().settings.verifies) lose_results();
            throw;
        }
    }

private:
    Machine& machine() const { return code_.machine(); }

    std::string_view prepare_and_run() {
        for (const MemberWeight& part : weights_)
            execution_.note_taker(machine().team[part.member]);
        if (placement_.choice || (facts_ && machine().balancer->learns()) || machine().stats)
            execution_.time_operations();
        if (machine().settings.verifies && !submitter_.has_mapped_buffer()) {
            verification_ = Verification::begin(
                launch_, submitter_, std::bind_front(&SplitRun::run_whole_to_verify, this));
        }
        const std::uint64_t start_ns = host_time_ns();
        if (const std::string_view obstacle = prepare(); !obstacle.empty()) return obstacle;
        if (const std::string_view obstacle = split_->is_queue ? run_chunks() : run_shares();
            !obstacle.empty())
            return obstacle;
        run_elsewhere(launch_, undone_, refusers_, reservation_, execution_);
        if (!verification_) reservation_.release();
        if (placement_.choice && undone_.empty())
            report_shares(launch_, placement_, *split_, TimeSpan{start_ns, host_time_ns()},
                          execution_);
        if (facts_ && undone_.empty())
            report_chunks(launch_, *facts_, *split_, execution_.submitted());
        if (verification_) verification_->judge(*split_);
        return {};
    }

    /// Some groups have run and some have not.
    void lose_results() {
        reservation_.note_lost(split_->shares);
        for (const Merge& merge : split_->sharing.merges)
            submitter_.storages()[merge.buffer]->note_lost(merge.region);
        if (reconciler_) reconciler_->undo();
    }

    Member& run_whole_to_verify(Member& member) {
        const compiler::IndexReader read_indices = index_reader(launch_, execution_);
        require(fits_unsplit(launch_, read_indices), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "no member has room to run it whole");
        const PlanCache::Plan whole =
            place_within_memory(launch_, member, false, read_indices).split;
        require(reservation_.run_alone(whole), CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "a member has less room than it had");
        execution_.submitted().back().wait();
        execution_.submitted().pop_back();
        return machine().team[whole->shares.front().member];
    }

    /// Settles the split, and gets its memory.
    std::string_view prepare() {
        constexpr std::string_view mapped = "one of its buffers was mapped";
        if (submitter_.has_mapped_buffer()) return mapped;
        if (split_->is_queue) return prepare_queue();
        const auto is_lost = [&](const Share& share) {
            return machine().team[share.member].is_lost();
        };
        if (std::ranges::any_of(split_->shares, is_lost)) return "a member is lost";
        // What index arrays hold is known only now that the commands before this one have ended.
        const compiler::IndexReader read_indices = index_reader(launch_, execution_);
        if (!code_.summary().index_arguments.empty() && bytes_to_move() > 0) {
            split_ = narrowed(launch_, split_, weights_, read_indices);
        }
        if (split_->sharing.is_speculative() && !fits_unsplit(launch_, read_indices)) {
            return "no member could run it again if its shares conflicted";
        }
        if (const Member* too_small = reservation_.secure(split_)) {
            if (placement_.choice) code_.history().exclude(placement_.key, too_small->id());
            return "a member has no room for its share";
        }
        return submitter_.has_mapped_buffer() ? mapped : std::string_view();
    }

    /// A member with no free room for whole copies gives up its place.
    std::string_view prepare_queue() {
        for (const MemberWeight& part : weights_) {
            Member& member = machine().team[part.member];
            if (submitter_.finds_room_on(member, execution_)) takers_.push_back(&member);
        }
        const bool has_lead = std::ranges::count(takers_, &machine().team.lead()) > 0;
        return has_lead ? std::string_view() : "the lead has no free room for its chunks";
    }

    std::string_view run_chunks() {
        Checkpoint checkpoint(launch_, submitter_, execution_);
        Progress progress = run_queue(launch_, submitter_, *split_, takers_, execution_);
        undone_ = checkpoint.wait_for(progress.ran.shares, progress.left);
        if (undone_.empty()) split_ = std::make_shared<Split>(std::move(progress.ran));
        return {};
    }

    std::string_view run_shares() {
        Reconciler& reconciler = reconciler_.emplace(launch_, *split_, execution_);
        for (std::size_t share = 0; share < split_->shares.size(); ++share) {
            if (!succeeds(split_->shares[share], [&] { reservation_.bring_data(share); }))
                return data_refused;
        }
        if (!succeeds(split_->shares.front(), [&] { reconciler.prepare(); })) return data_refused;
        std::optional<Checkpoint> checkpoint;
        const bool is_watched = may_lose_a_member(launch_, *split_);
        if (is_watched && split_->sharing.merges.empty() && !reservation_.has_streams())
            checkpoint.emplace(launch_, submitter_, execution_);
        submit_shares();
        if (undone_.size() == split_->shares.size()) return "the members refused their shares";

        if (checkpoint) {
            undone_ = checkpoint->wait_for(shares_taken(), undone_);
        } else if (is_watched) {
            Tickets shares;
            shares.add(execution_.submitted());
            shares.wait();
        }
        const bool has_merged = reconciler.finish();
        if (split_->sharing.is_speculative()) code_.note_speculation(has_merged);
        if (!has_merged) {
            if (machine().stats) machine().stats->note_replay(code_.signature().name);
            execution_.submitted().clear();
            return shares_conflicted;
        }
        for (const Share& share : split_->shares) {
            if (!is_undone(share)) trace::note_share(share);
        }
        return {};
    }

    bool is_undone(const Share& share) const {
        return std::ranges::count(undone_, share.groups, &Share::groups) > 0;
    }

    std::vector<Share> shares_taken() const {
        std::vector<Share> taken;
        std::ranges::remove_copy_if(split_->shares, std::back_inserter(taken),
                                    std::bind_front(&SplitRun::is_undone, this));
        return taken;
    }

    /// A member that fails a step costs the kernel its splits, but not the program its answer.
    bool succeeds(const Share& share, auto&& step) const {
        try {
            step();
            return true;
        } catch (const ApiError& error) {
            if (execution_.submitted().empty() && dynamic_cast<const LossError*>(&error)) throw;
            code_.forbid_splits(machine().team[share.member], error);
            return false;
        }
    }

    void submit_shares() {
        for (std::size_t index = 0; index < split_->shares.size(); ++index) {
            const Share& share = split_->shares[index];
            if (succeeds(share, [&] { reservation_.submit(index); })) continue;
            refusers_.push_back(&machine().team[share.member]);
            undone_.push_back(share);
            if (!split_->sharing.interact) continue;
            // It will run on the merged bytes.
            for (BufferAccess& access : undone_.back().accesses)
                access.needed = unite(access.needed, access.written);
        }
        reservation_.finish();
    }

    std::uint64_t bytes_to_move() const {
        std::uint64_t bytes = 0;
        for (const Share& share : split_->shares) bytes += submitter_.bytes_to_move(share);
        for (const Merge& merge : split_->sharing.merges) bytes += merge.region.size_bytes();
        return bytes;
    }

    const Launch& launch_;
    KernelCode& code_;
    const ShareSubmitter& submitter_;
    const Placement& placement_;
    std::span<const MemberWeight> weights_;
    const LaunchFacts* facts_;
    PlanCache::Plan split_;
    Execution& execution_;
    Reservation reservation_;
    std::unique_ptr<Verification> verification_;
    std::optional<Reconciler> reconciler_;
    std::vector<Share> undone_;  ///< Refused, or lost with their members.
    Refusers refusers_;
    std::vector<Member*> takers_;  ///< Of a queue.
};

}  // namespace

std::string_view run_split(const Launch& launch, const ShareSubmitter& submitter,
                           const Placement& placement, Execution& execution) {
    return SplitRun(launch, submitter, placement, execution).run();
}

}  // namespace yoke::runtime
