#include "runtime/core/launch.hpp"

#include "runtime/core/placement.hpp"
#include "runtime/core/share_submitter.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// What `auto` expects of a link before it has moved anything over it.
constexpr double assumed_link_bytes_per_second = 8e9;

class LaunchWork final : public Work {
public:
    explicit LaunchWork(Launch&& launch) : launch_(std::move(launch)), submitter_(launch_) {
        // Asking at enqueue starts any code generation, so queued kernels compile side by side.
        if (machine().settings.policy != Policy::by_weight)
            whole_member_ = member_for_whole(launch_, false);
    }

    bool run(Execution& execution) override {
        const bool may_block = execution.options().may_block;
        if (!placement_) placement_ = place_launch(launch_, may_block);
        if (!placement_ || (placement_->split && !may_block)) return false;
        if (placement_->split) {
            const std::string_view obstacle = run_split(*placement_->split, execution);
            if (obstacle.empty()) return true;
            placement_ = Placement{nullptr, {obstacle}};
        }
        return run_whole(execution);
    }

private:
    Machine& machine() const { return launch_.code->machine(); }
    const std::string& name() const { return launch_.code->signature().name; }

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
        const StorageLock lock(submitter_.lock_order(), execution);
        if (!lock || !execution.is_clear_for(member)) return false;

        if (submitter_.is_in_place_on(member)) {
            submitter_.submit_whole(member, execution);
        } else if (!move_and_submit_whole(member, execution)) {
            return false;
        }
        if (placement_->wants_timing) {
            launch_.code->history().note_whole(launch_.work_items(), execution.submitted().back());
        }
        record(execution);
        return true;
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
        return is_sole_user ? without_gaps(plan->shares.front()) : plan->shares.front();
    }

    /// May block. Returns what stood in the way, if nothing has run.
    std::string_view run_split(const Split& split, Execution& execution) {
        // `auto` judges a split by the time that it takes from start to end, so it waits for it.
        const bool is_measured = machine().settings.policy == Policy::automatic;
        if (is_measured || machine().stats) execution.time_operations();
        execution.wait_until_clear();
        StorageLock lock(submitter_.lock_order(), execution);
        execution.wait_until_clear();

        const auto is_mapped = [](const Storage* storage) { return storage->open_maps > 0; };
        if (std::ranges::any_of(submitter_.lock_order(), is_mapped)) {
            return "one of its buffers was mapped";
        }
        if (is_measured && !is_worth_moving(split)) {
            return "moving its data would cost more than a split gains";
        }

        const std::uint64_t start_ns = host_time_ns();
        for (const Share& share : split.shares) {
            if (!succeeds(share, [&] { bring_data(share, execution); })) {
                return "a member could not take its data";
            }
        }
        const std::uint64_t moved_ns = host_time_ns();
        const std::vector<const Share*> refused = submit_shares(split, execution);
        if (refused.size() == split.shares.size()) return "the members refused their shares";
        for (const Share* share : refused) run_on_lead_instead(*share, execution);
        lock.unlock();

        record(execution);
        if (is_measured && refused.empty()) measure(split, {start_ns, moved_ns}, execution);
        return {};
    }

    void bring_data(const Share& share, Execution& execution) const {
        const bool done = submitter_.bring_data(share, execution);
        require(done, CL_OUT_OF_RESOURCES, "a move that may block did not");
    }

    /// A member that fails a step costs the kernel its splits, but not the program its answer.
    bool succeeds(const Share& share, auto&& step) const {
        try {
            step();
            return true;
        } catch (const ApiError& error) {
            log(LogLevel::warn, "{} will no longer be split, since {} failed: {}", name(),
                machine().team[share.member].name(), error.what());
            launch_.code->forbid_splits();
            return false;
        }
    }

    /// Returns those that their members refused.
    std::vector<const Share*> submit_shares(const Split& split, Execution& execution) const {
        std::vector<const Share*> submitted;
        std::vector<const Share*> refused;
        for (const Share& share : split.shares) {
            const bool taken = succeeds(share, [&] { submitter_.submit_share(share, execution); });
            (taken ? submitted : refused).push_back(&share);
        }
        submitter_.note_accesses(submitted);
        return refused;
    }

    /// A safe split's other shares have left this one's inputs alone.
    void run_on_lead_instead(Share share, Execution& execution) const {
        share.member = machine().team.lead_id;
        bring_data(share, execution);
        submitter_.submit_share(share, execution);
        const Share* moved = &share;
        submitter_.note_accesses({&moved, 1});
    }

    bool is_worth_moving(const Split& split) const {
        std::uint64_t bytes = 0;
        for (const Share& share : split.shares) bytes += submitter_.bytes_to_move(share);
        const double seconds = static_cast<double>(bytes) / assumed_link_bytes_per_second;
        return launch_.code->history().with_policy(
            launch_.work_items(), [&](AutoPolicy& policy) { return policy.accept(seconds); });
    }

    void measure(const Split& split, TimeSpan moving, Execution& execution) const {
        Tickets all;
        all.add(execution.submitted());
        all.wait();
        const double wall_seconds = to_seconds(host_time_ns() - moving.start_ns);

        std::vector<ShareTiming> timings;
        for (std::size_t index = 0; index < split.shares.size(); ++index) {
            const Share& share = split.shares[index];
            const std::uint64_t items = volume(launch_.shape.part(share.groups).global_size);
            timings.push_back({share.member, static_cast<double>(items),
                               execution.submitted()[index].signal->times().seconds()});
        }
        launch_.code->history().with_policy(launch_.work_items(), [&](AutoPolicy& policy) {
            policy.observe_split(timings, wall_seconds, moving.seconds());
        });
    }

    void record(Execution& execution) const {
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
    Member* whole_member_ =
        nullptr;  ///< Null until it is known which member has code for the launch.
    std::optional<Placement> placement_;  ///< Kept between attempts: the policy counts launches.
};

}  // namespace

std::unique_ptr<Work> launch_work(Launch&& launch) {
    return std::make_unique<LaunchWork>(std::move(launch));
}

}  // namespace yoke::runtime
