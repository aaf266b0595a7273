#include "runtime/core/launch.hpp"

#include "runtime/core/launch_plan.hpp"
#include "runtime/core/placement.hpp"
#include "runtime/memory/coherence.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// What `auto` expects of a link before it has moved anything over it.
constexpr double assumed_link_bytes_per_second = 8e9;

class LaunchWork final : public Work {
public:
    explicit LaunchWork(Launch launch)
        : launch_(std::move(launch)), lock_order_(storages_of(launch_)) {
        std::ranges::sort(lock_order_);
    }

    bool run(Execution& execution) override {
        if (!placement_) placement_ = place_launch(launch_, execution.options().may_block);
        if (!placement_) return false;
        if (placement_->split) {
            const Outcome outcome = run_split(*placement_->split, execution);
            if (outcome != Outcome::declined) return outcome == Outcome::done;
        }
        return run_whole(execution);
    }

private:
    enum class Outcome : std::uint8_t { done, would_block, declined };

    Machine& machine() const { return launch_.code->machine(); }

    Outcome decline(std::string_view reason) {
        placement_ = Placement{nullptr, {reason}};
        return Outcome::declined;
    }

    bool run_whole(Execution& execution) {
        Member& lead = machine().team.lead();
        if (placement_->wants_timing || machine().stats) execution.time_operations();
        if (needs_summary_first()) {
            if (!execution.options().may_block) return false;
            launch_.code->summary();
        }
        // Waiting with the buffers locked would hold up commands that need not wait.
        if (!execution.is_clear_for(lead)) return false;
        const StorageLock lock(lock_order_, execution);
        if (!lock || !execution.is_clear_for(lead)) return false;

        if (is_in_place_on(lead)) {
            submit_whole(lead, !launch_.local_size_was_given, execution);
        } else if (!move_and_submit_whole(lead, execution)) {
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
        return !launch_.code->summary_if_known() &&
               std::ranges::any_of(launch_.arguments.list, [](const auto& argument) {
                   return argument.buffer &&
                          (argument.buffer->flags() & lent_read_only) == lent_read_only;
               });
    }

    /// When the member alone has all the bytes, it does not matter which the kernel touches.
    bool is_in_place_on(Member& member) const {
        return std::ranges::all_of(launch_.arguments.list, [&](const auto& argument) {
            if (!argument.buffer) return true;
            const Storage& storage = argument.buffer->storage();
            const Range range = argument.buffer->range();
            return storage.is_held_only_by(range, storage.memory_of(member)) &&
                   storage.last_user.uniform(range) == member.id();
        });
    }

    bool move_and_submit_whole(Member& member, Execution& execution) {
        const std::vector<Storage*> storages = storages_of(launch_);
        const Share everything = share_without_analysis(launch_, member.id());
        // Analysis takes longer than most moves, so it is only for later launches to profit by.
        const bool moves_much =
            bytes_to_move(everything, storages) >= Link::staging_threshold_bytes;
        const compiler::KernelSummary* summary =
            moves_much ? launch_.code->summary_if_ready() : launch_.code->summary_if_known();
        const MemberWeight only[] = {{member.id(), 1}};
        const PlanCache::Plan plan = summary ? plan_launch(launch_, *summary, only) : nullptr;
        const Share& share = plan ? plan->shares.front() : everything;

        if (!bring_data(share, storages, execution)) return false;
        submit_whole(member, !launch_.local_size_was_given && !plan, execution);
        note_accesses({&share, 1}, storages);
        return true;
    }

    Outcome run_split(const Split& split, Execution& execution) {
        // `auto` judges a split by the time that it takes from start to end, so it waits for it.
        const bool is_measured = machine().settings.policy == Policy::automatic;
        if ((is_measured && !execution.options().may_block) || !execution.is_clear()) {
            return Outcome::would_block;
        }
        if (is_measured || machine().stats) execution.time_operations();
        StorageLock lock(lock_order_, execution);
        if (!lock || !execution.is_clear()) return Outcome::would_block;

        const std::vector<Storage*> storages = storages_of(launch_);
        if (std::ranges::any_of(storages,
                                [](Storage* storage) { return storage->open_maps > 0; })) {
            return decline("one of its buffers was mapped");
        }
        if (is_measured && !is_worth_moving(split, storages)) {
            return decline("moving its data would cost more than a split gains");
        }

        const std::uint64_t start_ns = host_time_ns();
        try {
            for (const Share& share : split.shares) {
                if (!bring_data(share, storages, execution)) return Outcome::would_block;
            }
        } catch (const ApiError& error) {
            // Nothing has run, and a member that is short of memory need not stop the lead.
            log(LogLevel::info, "{}: {}", launch_.code->signature().name, error.what());
            launch_.code->forbid_splits();
            return decline("a member could not take its data");
        }
        const std::uint64_t moved_ns = host_time_ns();
        if (!submit_shares(split, storages, execution))
            return decline("a member refused its share");
        lock.unlock();

        record(execution);
        if (is_measured) measure(split, {start_ns, moved_ns}, execution);
        return Outcome::done;
    }

    /// False if the first member refused, so that nothing has run.
    bool submit_shares(const Split& split, std::span<Storage* const> storages,
                       Execution& execution) {
        std::size_t submitted = 0;
        try {
            for (; submitted < split.shares.size(); ++submitted) {
                submit_share(split.shares[submitted], execution);
            }
        } catch (const ApiError&) {
            launch_.code->forbid_splits();
            if (submitted == 0) return false;
            note_accesses(std::span(split.shares).first(submitted), storages);
            throw;
        }
        note_accesses(split.shares, storages);
        return true;
    }

    std::uint64_t bytes_to_move(const Share& share, std::span<Storage* const> storages) const {
        std::uint64_t total = 0;
        for (std::size_t index = 0; index < storages.size(); ++index) {
            total += runtime::bytes_to_move(*storages[index], share.accesses[index].needed,
                                            machine().team[share.member]);
        }
        return total;
    }

    bool is_worth_moving(const Split& split, std::span<Storage* const> storages) const {
        double seconds = 0;
        for (const Share& share : split.shares) {
            seconds +=
                static_cast<double>(bytes_to_move(share, storages)) / assumed_link_bytes_per_second;
        }
        return launch_.code->history().with_policy(
            launch_.work_items(), [&](AutoPolicy& policy) { return policy.accept(seconds); });
    }

    bool bring_data(const Share& share, std::span<Storage* const> storages, Execution& execution) {
        Member& member = machine().team[share.member];
        for (std::size_t index = 0; index < storages.size(); ++index) {
            storages[index]->allocation_on(member, execution);
            if (!make_current(*storages[index], share.accesses[index].needed, member, execution)) {
                return false;
            }
        }
        return true;
    }

    void note_accesses(std::span<const Share> shares, std::span<Storage* const> storages) const {
        for (std::size_t index = 0; index < storages.size(); ++index) {
            Storage& storage = *storages[index];
            // Of several readers the first is remembered, and a writer above any reader.
            for (auto share = shares.rbegin(); share != shares.rend(); ++share) {
                storage.last_user.assign(share->accesses[index].needed, share->member);
            }
            for (const Share& share : shares) {
                const Region& written = share.accesses[index].written;
                storage.last_user.assign(written, share.member);
                storage.note_written(written, storage.memory_of(machine().team[share.member]));
            }
        }
    }

    std::vector<BoundArgument> arguments_on(Member& member, const Execution& execution) const {
        std::vector<BoundArgument> bound;
        bound.reserve(launch_.arguments.list.size() + 1);
        for (const auto& [value, buffer, local_bytes] : launch_.arguments.list) {
            bound.push_back(
                {value, buffer ? &buffer->argument_on(member, execution) : nullptr, local_bytes});
        }
        return bound;
    }

    void submit(Member& member, const operation::Launch& operation, Execution& execution) {
        const Ticket& ticket = execution.submit(member, operation);
        for (Storage* storage : lock_order_) storage->users.add(ticket);
        member.counters().groups.fetch_add(operation.shape.all_groups().group_count(),
                                           std::memory_order_relaxed);
    }

    void submit_whole(Member& member, bool member_picks_local_size, Execution& execution) {
        MemberKernel& kernel = *launch_.code->kernel_on(member, Variant::whole);
        submit(member,
               {kernel, arguments_on(member, execution), launch_.shape, member_picks_local_size},
               execution);
    }

    void submit_share(const Share& share, Execution& execution) {
        Member& member = machine().team[share.member];
        std::vector<BoundArgument> arguments = arguments_on(member, execution);
        compiler::ShareArgument whole_launch;
        std::ranges::copy(share.groups.begin, whole_launch.first_group.begin());
        std::ranges::copy(launch_.shape.all_groups().end, whole_launch.whole_group_count.begin());
        const Variant variant = launch_.code->share_variant();
        if (variant == Variant::split)
            arguments.push_back({std::as_bytes(std::span(&whole_launch, 1))});

        MemberKernel& kernel = *launch_.code->kernel_on(member, variant);
        submit(member, {kernel, arguments, launch_.shape.part(share.groups)}, execution);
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
        const std::string& name = launch_.code->signature().name;
        if (Stats* stats = machine().stats.get()) {
            stats->note_launch(name, execution.submitted(), placement_->reason);
        }
        if (placement_->split) {
            log(LogLevel::debug, "{} runs as {} shares", name, placement_->split->shares.size());
        } else {
            log(LogLevel::debug, "{} runs whole: {}", name, placement_->reason.text);
        }
    }

    Launch launch_;
    std::vector<Storage*> lock_order_;
    std::optional<Placement> placement_;  ///< Kept between attempts: the policy counts launches.
};

}  // namespace

std::unique_ptr<Work> launch_work(Launch launch) {
    return std::make_unique<LaunchWork>(std::move(launch));
}

}  // namespace yoke::runtime
