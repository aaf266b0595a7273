#include "runtime/core/launch.hpp"

#include "runtime/core/overflow.hpp"
#include "runtime/core/reservation.hpp"
#include "runtime/core/split_run.hpp"
#include "runtime/core/tracing.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

class LaunchWork final : public Work {
public:
    explicit LaunchWork(Launch&& launch) : launch_(std::move(launch)), submitter_(launch_) {
        is_in_doubt_ = may_overflow() && !is_sure_of_room(launch_);
        // Asking at enqueue starts any code generation, so queued kernels compile side by side.
        if (machine().settings.policy != Policy::by_weight && !machine().balancer)
            whole_member_ = member_for_whole(launch_, false);
    }

    bool run(Execution& execution) override {
        trace::note_launch(launch_);
        const bool may_block = execution.options().may_block;
        if (!placement_) placement_ = place_launch(launch_, may_block);
        if (!placement_ || (placement_->split && !may_block)) return false;
        if (placement_->split) {
            const std::string_view obstacle =
                run_split(launch_, submitter_, *placement_, execution);
            if (obstacle.empty()) {
                record(execution);
                return true;
            }
            placement_ = Placement{nullptr, {obstacle, obstacle == shares_conflicted}};
        }
        return run_whole(execution);
    }

    bool is_in_doubt() const override { return is_in_doubt_; }

private:
    Machine& machine() const { return launch_.code->machine(); }
    const std::string& name() const { return launch_.code->signature().name; }

    /// A quick test that spares nearly all launches the exact one.
    bool may_overflow() const {
        std::uint64_t total_bytes = 0;
        for (const Storage* storage : submitter_.lock_order())
            total_bytes += storage->size_bytes() + Ledger::padding_bytes;
        const Member& home = launch_.code->home();
        return total_bytes > std::min(capacity_of(home.profile(), home.options()),
                                      home.profile().max_allocation_bytes);
    }

    bool run_whole(Execution& execution) {
        if (!whole_member_)
            whole_member_ = member_for_whole(launch_, execution.options().may_block);
        if (!whole_member_) return false;
        Member& member = *whole_member_;
        if (placement_->wants_timing || machine().stats) execution.time_operations();
        if (needs_summary_first()) {
            if (!execution.options().may_block) return false;
            launch_.code->summary();
        }
        // Waiting with the buffers locked would hold up commands that need not wait.
        if (!execution.is_clear_for(member)) return false;
        StorageLock lock(submitter_.lock_order(), execution);
        if (!lock || !execution.is_clear_for(member)) return false;

        if (submitter_.is_in_place_on(member) &&
            submitter_.finds_room_for_images(member, execution)) {
            submitter_.submit_whole(member, execution);
        } else if (submitter_.finds_room_on(member, execution)) {
            if (!move_and_submit_whole(member, execution)) return false;
        } else {
            if (!execution.options().may_block) return false;
            lock.unlock();
            run_with_no_free_room(member, execution);
        }
        if (placement_->wants_timing) {
            launch_.code->history().note_whole(launch_.work_items(), execution.submitted().back());
        }
        record(execution);
        return true;
    }

    /// A way fails only where a capacity has been lowered since it was found.
    void run_with_no_free_room(Member& member, Execution& execution) {
        for (bool may_spread = true;;) {
            Reservation reservation(launch_, submitter_, execution);
            Placement found =
                place_within_memory(launch_, member, may_spread, index_reader(launch_, execution));
            const bool is_spread = found.split->shares.size() > 1;
            if (!is_spread) {
                placement_->wants_timing &= found.split->shares.front().member == member.id();
                if (reservation.run_alone(found.split))
                    return trace::note_share(found.split->shares.front());
                continue;
            }
            reservation.release();
            found.is_for_capacity = true;
            may_spread = false;
            if (!run_split(launch_, submitter_, found, execution).empty()) continue;
            placement_ = std::move(found);
            return;
        }
    }

    /// Read-only memory of the user's must not be taken for stale, and then written back to.
    bool needs_summary_first() const {
        constexpr cl_mem_flags lent_read_only = CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY;
        const auto is_at_risk = [this](const CapturedArguments::Argument& argument) {
            const Buffer* buffer = argument.buffer.get();
            return buffer && (buffer->flags() & lent_read_only) == lent_read_only &&
                   buffer->storage().memory_of(*whole_member_) != MemoryId::host;
        };
        return !launch_.code->summary_if_known() &&
               std::ranges::any_of(launch_.arguments.list, is_at_risk);
    }

    bool move_and_submit_whole(Member& member, Execution& execution) {
        submitter_.claim_fresh_images(member, execution);
        const Share share = whole_share(member);
        if (!submitter_.bring_data(share, execution)) return false;
        submitter_.submit_whole(member, execution);
        const Share* submitted = &share;
        submitter_.note_accesses({&submitted, 1});
        return true;
    }

    /// Footprints pay for a whole launch when they leave data with other members, or spare a large
    /// move. Analysis takes longer than most moves, so only later launches profit by it.
    Share whole_share(Member& member) const {
        KernelCode& code = *launch_.code;
        Share everything = share_of_everything(launch_, member.id());
        const bool is_sole_user = submitter_.is_sole_user(member);
        if (is_sole_user && submitter_.bytes_to_move(everything) < Link::staging_threshold_bytes) {
            return everything;
        }
        const compiler::KernelSummary* summary = code.summary_if_ready();
        if (!summary || (is_sole_user && code.has_planned_long_enough())) return everything;

        const MemberWeight only[] = {{member.id(), 1}};
        const PlanCache::Plan plan = plan_launch(launch_, *summary, only);
        trace::note_share(plan->shares.front());
        return is_sole_user ? without_gaps(plan->shares.front()) : plan->shares.front();
    }

    void record(Execution& execution) const {
        trace::note_decision(execution, placement_->split ? "" : placement_->reason.text,
                             placement_->predicted_seconds);
        if (Stats* stats = machine().stats.get()) {
            stats->note_launch(name(), execution.submitted(), placement_->reason);
        }
        if (placement_->split) {
            log(LogLevel::debug, "{} runs as {} shares", name(), placement_->split->shares.size());
        } else {
            log(LogLevel::debug, "{} runs whole: {}", name(), placement_->reason.text);
        }
    }

    Launch launch_;
    ShareSubmitter submitter_;
    bool is_in_doubt_ = false;
    Member* whole_member_ =
        nullptr;  ///< Null until it is known which member has code for the launch.
    std::optional<Placement> placement_;  ///< Kept between attempts: the policy counts launches.
};

}  // namespace

std::unique_ptr<Work> launch_work(Launch&& launch) {
    return std::make_unique<LaunchWork>(std::move(launch));
}

}  // namespace yoke::runtime
