#include "runtime/core/split_run.hpp"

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

/// What `auto` expects of a link before it has moved anything over it.
constexpr double assumed_link_bytes_per_second = 8e9;

constexpr std::string_view data_refused = "a member could not take its data";

class SplitRun {
public:
    SplitRun(const Launch& launch, const ShareSubmitter& submitter, const Placement& placement,
             Execution& execution)
        : launch_(launch),
          code_(*launch.code),
          submitter_(submitter),
          weights_(placement.weights),
          facts_(placement.facts.get()),
          split_(placement.split),
          execution_(execution),
          // `auto` judges a split by the time that it takes from start to end, so it waits for it.
          is_measured_(machine().settings.policy == Policy::automatic &&
                       !placement.is_for_capacity),
          reservation_(launch, submitter, execution) {}

    std::string_view run() {
        if (is_measured_ || (facts_ && machine().balancer->learns()) || machine().stats)
            execution_.time_operations();
        if (machine().settings.verifies && !has_mapped_buffer()) {
            verification_ = Verification::begin(
                launch_, submitter_, std::bind_front(&SplitRun::run_whole_to_verify, this));
        }
        if (const std::string_view obstacle = prepare(); !obstacle.empty()) return obstacle;

        moving_.start_ns = host_time_ns() - planning_ns_;
        if (const std::string_view obstacle = split_->is_queue ? run_chunks() : run_shares();
            !obstacle.empty())
            return obstacle;
        for (const Share* share : refused_) run_on_lead_instead(*share);
        if (!verification_) reservation_.release();
        if (is_measured_ && refused_.empty()) measure();
        if (facts_ && refused_.empty())
            report_chunks(launch_, *facts_, *split_, execution_.submitted());
        if (verification_) verification_->judge(*split_);
        return {};
    }

private:
    Machine& machine() const { return code_.machine(); }

    bool has_mapped_buffer() const {
        return std::ranges::any_of(submitter_.lock_order(),
                                   [](const Storage* storage) { return storage->open_maps > 0; });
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
        if (has_mapped_buffer()) return mapped;
        if (split_->is_queue) return prepare_queue();
        const std::uint64_t start_ns = host_time_ns();
        // What index arrays hold is known only now that the commands before this one have ended.
        const compiler::IndexReader read_indices = index_reader(launch_, execution_);
        if (!code_.summary().index_arguments.empty() && bytes_to_move() > 0) {
            split_ = narrowed(launch_, split_, weights_, read_indices);
        }
        planning_ns_ = host_time_ns() - start_ns;
        if (is_measured_ && !is_worth_moving()) {
            return "moving its data would cost more than a split gains";
        }
        if (split_->sharing.is_speculative() && !fits_unsplit(launch_, read_indices)) {
            return "no member could run it again if its shares conflicted";
        }
        if (const Member* too_small = reservation_.secure(split_)) {
            code_.history().with_policy(
                launch_.work_items(), [&](AutoPolicy& policy) { policy.exclude(too_small->id()); });
            return "a member has no room for its share";
        }
        return has_mapped_buffer() ? mapped : std::string_view();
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
        moving_.end_ns = host_time_ns();
        submit_shares();
        if (refused_.size() == split_->shares.size()) return "the members refused their shares";

        const bool has_merged = reconciler.finish();
        if (split_->sharing.is_speculative()) code_.history().note_speculation(has_merged);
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

    bool is_worth_moving() const {
        const double seconds = static_cast<double>(bytes_to_move()) / assumed_link_bytes_per_second;
        return code_.history().with_policy(
            launch_.work_items(), [&](AutoPolicy& policy) { return policy.accept(seconds); });
    }

    void measure() const {
        Tickets all;
        all.add(execution_.submitted());
        all.wait();
        const double wall_seconds = to_seconds(host_time_ns() - moving_.start_ns);

        std::vector<ShareTiming> timings;
        for (std::size_t index = 0; index < split_->shares.size(); ++index) {
            const Share& share = split_->shares[index];
            const std::uint64_t items = volume(launch_.shape.part(share.groups).global_size);
            timings.push_back({share.member, static_cast<double>(items),
                               execution_.submitted()[index].signal->times().seconds()});
        }
        code_.history().with_policy(launch_.work_items(), [&](AutoPolicy& policy) {
            policy.observe_split(timings, wall_seconds, moving_.seconds());
        });
    }

    const Launch& launch_;
    KernelCode& code_;
    const ShareSubmitter& submitter_;
    std::span<const MemberWeight> weights_;
    const LaunchFacts* facts_;
    PlanCache::Plan split_;
    Execution& execution_;
    bool is_measured_;
    Reservation reservation_;
    std::unique_ptr<Verification> verification_;
    std::uint64_t planning_ns_ = 0;
    TimeSpan moving_;
    std::vector<const Share*> refused_;
    std::vector<Member*> takers_;  ///< Of a queue.
};

}  // namespace

std::string_view run_split(const Launch& launch, const ShareSubmitter& submitter,
                           const Placement& placement, Execution& execution) {
    return SplitRun(launch, submitter, placement, execution).run();
}

}  // namespace yoke::runtime
