#include "runtime/core/launch.hpp"

#include "runtime/core/auto/auto_placement.hpp"
#include "runtime/core/auto/piece_run.hpp"
#include "runtime/core/eligibility.hpp"
#include "runtime/core/overflow.hpp"
#include "runtime/core/recovery.hpp"
#include "runtime/core/split_run.hpp"
#include "runtime/core/tracing.hpp"
#include "runtime/core/variants/partitioner.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

class LaunchWork final : public Work {
public:
    explicit LaunchWork(Launch&& launch) : launch_(std::move(launch)), submitter_(launch_) {
        for (const Storage* storage : submitter_.lock_order())
            buffer_bytes_ += storage->size_bytes();
        is_in_doubt_ = may_overflow() && !is_sure_of_room(launch_);
        if (launch_.partitioner) {
            whole_member_ = &machine().team[launch_.call->partition.front().member];
            placement_ = place_by_partition(launch_);
            return;
        }
        // Asking at enqueue starts any code generation, so queued kernels compile side by side.
        if (machine().settings.policy != Policy::by_weight && !machine().balancer)
            whole_member_ = member_for_whole(launch_, false);
        if (machine().experience && launch_.code->is_first_launch())
            prepare_for_auto(launch_, key());
    }

    bool run(Execution& execution) override {
        trace::note_launch(launch_);
        if (known_losses_ != Health::lost_members()) forget_lost_members();
        while (true) {
            try {
                return place_and_run(execution);
            } catch (const DriverRefusal& refusal) {
                if (!turns_elsewhere(refusal, execution)) throw;
            }
        }
    }

    bool is_in_doubt() const override { return is_in_doubt_; }

private:
    bool place_and_run(Execution& execution) {
        if (!placement_ && repeats(execution)) return true;
        if (!placement_ && !place(execution)) return false;
        if (placement_->choice && placement_->choice->pieces) {
            if (!execution.options().may_block) return false;
            if (needs_summary_first()) launch_.code->summary();
            if (run_in_pieces(launch_, submitter_, *placement_, execution))
                return record(execution);
            placement_->choice->pieces.reset();
        }
        if (placement_->split) {
            if (!may_start_split(execution)) return false;
            if (launch_.partitioner) execution.time_operations();
            const std::string_view obstacle =
                run_split(launch_, submitter_, *placement_, execution);
            if (obstacle.empty() && launch_.partitioner)
                launch_.partitioner->note(launch_.call->partition, execution.submitted());
            if (obstacle.empty()) return record(execution);
            placement_ = Placement{nullptr, {obstacle, obstacle == shares_conflicted}};
        }
        return run_whole(execution);
    }

    void forget_lost_members() {
        known_losses_ = Health::lost_members();
        if (whole_member_ && whole_member_->is_lost()) whole_member_ = nullptr;
        if (launch_.partitioner) return;
        placement_.reset();
        if (whole_member_ != &machine().team.lead()) whole_member_ = nullptr;
    }

    /// The lead judges what the program may ask for, and a tuner wants its member or none.
    bool must_report(const DriverRefusal& refusal, Member& member) const {
        if (launch_.partitioner && !placement_->split) return true;
        if (&member != &machine().team.lead()) return false;
        const MemberKernel* kernel = launch_.code->kernel_on(member, Variant::whole);
        return refusal.blames_the_call() ||
               (kernel && !launch_.call && !launch_.any_local_size_will_do &&
                volume(launch_.shape.local_size) > kernel->limits().max_group_items &&
                member.profile().is_gpu());
    }

    /// False if no other member is to have the launch.
    bool turns_elsewhere(const DriverRefusal& refusal, Execution& execution) {
        Member& member = whole_member_ ? *whole_member_ : launch_.code->home();
        if (machine().team.members.size() == 1 || must_report(refusal, member)) return false;
        execution.allow_blocking();
        execution.start_again();
        if (!placement_ || !placement_->split) refusers_.push_back(&member);
        whole_member_ = stand_in_for_whole(launch_, refusers_);
        if (!whole_member_) return false;
        if (whole_member_ != &member) {
            member.health().report(fmt::format("{} runs on {}, since {} failed: {}", name(),
                                               whole_member_->name(), member.name(),
                                               refusal.what()));
        }
        if (placement_ && placement_->choice && &member != &machine().team.lead())
            launch_.code->history().exclude(placement_->key, member.id());
        placement_ = Placement{.reason = {"a member failed to take it", true}};
        return true;
    }

    Machine& machine() const { return launch_.code->machine(); }
    const std::string& name() const { return launch_.code->signature().name; }

    LaunchKey key() const { return {launch_.work_items(), buffer_bytes_}; }

    /// A quick test that spares nearly all launches the exact one.
    bool may_overflow() const {
        const Member& home = launch_.code->home();
        return buffer_bytes_ + submitter_.lock_order().size() * Ledger::padding_bytes >
               std::min(capacity_of(home.profile(), home.options()),
                        home.profile().max_allocation_bytes);
    }

    /// Whether `auto` lets a short launch go where its like went, and it could do so at once.
    bool repeats(Execution& execution) {
        if (!machine().experience || whole_member_ != &machine().team.lead()) return false;
        const std::uint64_t start_ns = trace::is_on() ? host_time_ns() : 0;
        const std::optional<MemberId> id = launch_.code->history().take_repeat(key());
        if (!id) return false;
        Member& member = machine().team[*id];
        if (&member != whole_member_ && !can_repeat_on(launch_, member)) return false;
        trace::note_planning(start_ns);

        const StorageLock lock(submitter_.lock_order(), execution);
        const auto has_much_traffic = [](const Storage* storage) {
            return storage->affinity.has_much_traffic();
        };
        if (!lock || !execution.has_prerequisites_only_on(member) ||
            std::ranges::any_of(submitter_.storages(), has_much_traffic) ||
            !submitter_.is_in_place_on(member) ||
            !submitter_.finds_room_for_images(member, execution)) {
            launch_.code->history().return_repeat();
            return false;
        }
        if (machine().stats) execution.time_operations();
        whole_member_ = &member;
        submitter_.submit_whole(member, execution);
        if (!machine().stats && !trace::is_on() && machine().settings.log_level != LogLevel::debug)
            return true;
        return record(execution,
                      bar_to_splitting(launch_).value_or(WholeReason{too_short_to_split}), 0);
    }

    bool place(Execution& execution) {
        const bool may_block = execution.options().may_block;
        if (machine().experience && !whole_member_) {
            whole_member_ = member_for_whole(launch_, may_block);
            if (!whole_member_) return false;
        }
        const bool is_automatic = machine().experience && whole_member_ == &machine().team.lead();
        if (is_automatic && !keeps_pace(launch_, key(), execution)) return false;
        const std::uint64_t start_ns = trace::is_on() ? host_time_ns() : 0;
        placement_ = is_automatic ? place_automatically(launch_, key(), submitter_, execution)
                                  : place_launch(launch_, may_block);
        if (!placement_) return false;
        trace::note_planning(start_ns);
        if (placement_->choice) whole_member_ = &machine().team[placement_->choice->member];
        return true;
    }

    /// A split with nothing to wait for, move or merge starts on the calling thread.
    bool may_start_split(Execution& execution) const {
        if (execution.options().may_block) return true;
        const std::optional<Choice>& choice = placement_->choice;
        if (!choice || choice->delay_seconds > 0 || choice->cold_seconds > 0 ||
            placement_->split->sharing.interact || machine().settings.verifies ||
            may_lose_a_member(launch_, *placement_->split) || !execution.is_clear()) {
            return false;
        }
        execution.allow_blocking();
        return true;
    }

    bool run_whole(Execution& execution) {
        if (!whole_member_ || whole_member_->is_lost())
            whole_member_ = member_for_whole(launch_, execution.options().may_block);
        if (!whole_member_) return false;
        Member& member = *whole_member_;
        const std::optional<Choice>& choice = placement_->choice;
        if ((choice && choice->wants_timing) || machine().stats) execution.time_operations();
        if (choice && member.profile().is_engine &&
            machine().experience->backlog().may_hold_up(execution) &&
            machine().experience->backlog().has_work_for_a_gpu()) {
            execution.leave_a_core();
        }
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
        if (placement_->choice) report_whole(launch_, *placement_, execution);
        return record(execution);
    }

    /// A way fails only where a capacity has been lowered since it was found.
    void run_with_no_free_room(Member& member, Execution& execution) {
        for (bool may_spread = true;;) {
            Reservation reservation(launch_, submitter_, execution);
            Placement found =
                place_within_memory(launch_, member, may_spread, index_reader(launch_, execution));
            const bool is_spread = found.split->shares.size() > 1;
            if (!is_spread) {
                if (reservation.run_alone(found.split))
                    return trace::note_share(found.split->shares.front());
                continue;
            }
            reservation.release();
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
        const bool is_watched = is_worth_watching(member);
        if (is_watched || submitter_.has_lost_bytes()) {
            if (!execution.options().may_block || !execution.is_clear()) return false;
            if (submitter_.has_lost_bytes()) launch_.code->summary();
        }
        submitter_.claim_fresh_images(member, execution);
        const Share share = whole_share(member);
        if (!submitter_.bring_data(share, execution)) return false;
        std::optional<Checkpoint> checkpoint;
        if (is_watched) checkpoint.emplace(launch_, submitter_, execution);
        submitter_.submit_whole(member, execution);
        const Share* submitted = &share;
        submitter_.note_accesses({&submitted, 1});
        if (checkpoint) checkpoint->wait_for({submitted, 1});
        return true;
    }

    /// A launch whose data has just moved could run again from where that was. Waiting for it
    /// would cost the lead its queue, so only a remote one does.
    bool is_worth_watching(const Member& member) const {
        const DeviceProfile& profile = member.profile();
        return !profile.is_engine && machine().team.members.size() > 1 &&
               (profile.is_remote || &member != &machine().team.lead());
    }

    /// Footprints pay for a whole launch when they leave data with other members, or spare a large
    /// move. Analysis takes longer than most moves, so only later launches profit by it.
    Share whole_share(Member& member) const {
        KernelCode& code = *launch_.code;
        Share everything = share_of_everything(launch_, member.id());
        const bool is_sole_user = submitter_.is_sole_user(member) && !submitter_.has_lost_bytes();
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

    /// Both return true.
    bool record(Execution& execution) const {
        const auto is_elsewhere = [&](const Ticket& ticket) {
            return &ticket.lane->member() != &execution.submitted().front().lane->member();
        };
        const bool has_pieces = placement_->choice && placement_->choice->pieces;
        const bool is_split = has_pieces ? std::ranges::any_of(execution.submitted(), is_elsewhere)
                                         : placement_->split != nullptr;
        if (!is_split) return record(execution, placement_->reason, placement_->predicted_seconds);
        trace::note_decision(execution, {}, placement_->predicted_seconds);
        if (Stats* stats = machine().stats.get())
            stats->note_launch(name(), execution.submitted(), placement_->reason);
        log(LogLevel::debug, "{} runs as {} shares", name(), execution.submitted().size());
        return true;
    }

    bool record(Execution& execution, WholeReason reason, double predicted_seconds) const {
        trace::note_decision(execution, reason, predicted_seconds);
        if (Stats* stats = machine().stats.get())
            stats->note_launch(name(), execution.submitted(), reason);
        log(LogLevel::debug, "{} runs whole: {}", name(), reason.text);
        return true;
    }

    Launch launch_;
    ShareSubmitter submitter_;
    std::uint64_t buffer_bytes_ = 0;
    bool is_in_doubt_ = false;
    std::uint64_t known_losses_ = 0;
    Refusers refusers_;
    Member* whole_member_ = nullptr;      ///< Null until one is known to have code for the launch.
    std::optional<Placement> placement_;  ///< Kept between attempts: the policy counts launches.
};

}  // namespace

std::unique_ptr<Work> launch_work(Launch&& launch) {
    return std::make_unique<LaunchWork>(std::move(launch));
}

}  // namespace yoke::runtime
