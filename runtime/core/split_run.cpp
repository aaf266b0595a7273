#include "runtime/core/split_run.hpp"

#include "runtime/core/auto/auto_placement.hpp"
#include "runtime/core/balancer.hpp"
#include "runtime/core/chunk_queue.hpp"
#include "runtime/core/dealing.hpp"
#include "runtime/core/overflow.hpp"
#include "runtime/core/reconciler.hpp"
#include "runtime/core/reservation.hpp"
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
        for (const Share* share : refused_) run_on_lead_instead(*share);
        if (!verification_) reservation_.release();
        if (placement_.choice && refused_.empty())
            report_shares(launch_, placement_, *split_, TimeSpan{start_ns, host_time_ns()},
                          execution_);
        if (facts_ && refused_.empty())
            report_chunks(launch_, *facts_, *split_, execution_.submitted());
        if (verification_) verification_->judge(*split_);
        return {};
    }

private:
    Machine& machine() const { return code_.machine(); }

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
        split_ =
            std::make_shared<Split>(run_queue(launch_, submitter_, *split_, takers_, execution_));
        return {};
    }

    std::string_view run_shares() {
        Reconciler reconciler(launch_, *split_, execution_);
        for (std::size_t share = 0; share < split_->shares.size(); ++share) {
            if (!succeeds(split_->shares[share], [&] { reservation_.bring_data(share); }))
                return data_refused;
        }
        if (!succeeds(split_->shares.front(), [&] { reconciler.prepare(); })) return data_refused;
        submit_shares();
        if (refused_.size() == split_->shares.size()) return "the members refused their shares";

        const bool has_merged = reconciler.finish();
        if (split_->sharing.is_speculative()) code_.note_speculation(has_merged);
        if (!has_merged) {
            if (machine().stats) machine().stats->note_replay(code_.signature().name);
            execution_.submitted().clear();
            return shares_conflicted;
        }
        for (const Share& share : split_->shares) {
            if (std::ranges::count(refused_, &share) == 0) trace::note_share(share);
        }
        return {};
    }

    /// A member that fails a step costs the kernel its splits, but not the program its answer.
    bool succeeds(const Share& share, auto&& step) const {
        try {
            step();
            return true;
        } catch (const ApiError& error) {
            code_.forbid_splits(machine().team[share.member], error.what());
            return false;
        }
    }

    void submit_shares() {
        for (std::size_t index = 0; index < split_->shares.size(); ++index) {
            const Share& share = split_->shares[index];
            if (!succeeds(share, [&] { reservation_.submit(index); })) refused_.push_back(&share);
        }
        reservation_.finish();
    }

    /// Groups may run in any order, so these can follow the others, on the merged bytes.
    void run_on_lead_instead(Share share) {
        share.member = machine().team.lead_id;
        for (BufferAccess& access : share.accesses)
            access.needed = unite(access.needed, access.written);
        trace::note_share(share);
        require(reservation_.run_alone(std::make_shared<Split>(Split{{std::move(share)}})),
                CL_MEM_OBJECT_ALLOCATION_FAILURE,
                "the lead has no room for a share that another member refused");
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
    std::vector<const Share*> refused_;
    std::vector<Member*> takers_;  ///< Of a queue.
};

}  // namespace

std::string_view run_split(const Launch& launch, const ShareSubmitter& submitter,
                           const Placement& placement, Execution& execution) {
    return SplitRun(launch, submitter, placement, execution).run();
}

}  // namespace yoke::runtime
