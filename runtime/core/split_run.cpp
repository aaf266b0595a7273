#include "runtime/core/split_run.hpp"

#include "runtime/core/reconciler.hpp"
#include "runtime/core/verification.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

/// What `auto` expects of a link before it has moved anything over it.
constexpr double assumed_link_bytes_per_second = 8e9;

class SplitRun {
public:
    SplitRun(const Launch& launch, const ShareSubmitter& submitter, const Placement& placement,
             Execution& execution)
        : launch_(launch),
          code_(*launch.code),
          submitter_(submitter),
          weights_(placement.weights),
          split_(placement.split),
          execution_(execution) {}

    std::string_view run() {
        // `auto` judges a split by the time that it takes from start to end, so it waits for it.
        const bool is_measured = machine().settings.policy == Policy::automatic;
        if (is_measured || machine().stats) execution_.time_operations();
        execution_.wait_until_clear();
        StorageLock lock(submitter_.lock_order(), execution_);
        execution_.wait_until_clear();

        const auto is_mapped = [](const Storage* storage) { return storage->open_maps > 0; };
        if (std::ranges::any_of(submitter_.lock_order(), is_mapped)) {
            return "one of its buffers was mapped";
        }
        const std::uint64_t planning_start_ns = host_time_ns();
        narrow_by_indices();
        const std::uint64_t planning_ns = host_time_ns() - planning_start_ns;
        if (is_measured && !is_worth_moving()) {
            return "moving its data would cost more than a split gains";
        }
        const std::unique_ptr<Verification> verification =
            machine().settings.verifies ? Verification::begin(launch_, submitter_) : nullptr;

        moving_.start_ns = host_time_ns() - planning_ns;
        if (const std::string_view obstacle = run_shares(); !obstacle.empty()) return obstacle;
        if (!verification) lock.unlock();
        if (is_measured && refused_.empty()) measure();
        if (verification) verification->judge(*split_);
        return {};
    }

private:
    Machine& machine() const { return code_.machine(); }

    /// What index arrays hold is known only now that the commands before this one have ended.
    void narrow_by_indices() {
        const compiler::KernelSummary& summary = code_.summary();
        if (summary.index_arguments.empty() || bytes_to_move() == 0) return;
        PlanCache::Plan narrower =
            plan_launch(launch_, summary, weights_, index_reader(launch_, execution_));
        const bool adds_risk =
            narrower->sharing.is_speculative() && !split_->sharing.is_speculative();
        if (!narrower->shares.empty() && !adds_risk) split_ = std::move(narrower);
    }

    std::string_view run_shares() {
        Reconciler reconciler(launch_, *split_, execution_);
        const bool is_ready = std::ranges::all_of(split_->shares, [&](const Share& share) {
            return succeeds(share, [&] { submitter_.bring_data_now(share, execution_); });
        });
        if (!is_ready || !succeeds(split_->shares.front(), [&] { reconciler.prepare(); })) {
            return "a member could not take its data";
        }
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
        for (const Share* share : refused_) run_on_lead_instead(*share);
        return {};
    }

    /// A member that fails a step costs the kernel its splits, but not the program its answer.
    bool succeeds(const Share& share, auto&& step) const {
        try {
            step();
            return true;
        } catch (const ApiError& error) {
            log(LogLevel::warn, "{} will no longer be split, since {} failed: {}",
                code_.signature().name, machine().team[share.member].name(), error.what());
            code_.forbid_splits();
            return false;
        }
    }

    void submit_shares() {
        std::vector<const Share*> submitted;
        for (const Share& share : split_->shares) {
            const bool taken = succeeds(share, [&] { submitter_.submit_share(share, execution_); });
            (taken ? submitted : refused_).push_back(&share);
        }
        submitter_.note_accesses(submitted);
    }

    /// Groups may run in any order, so these can follow the others, on the merged bytes.
    void run_on_lead_instead(Share share) const {
        share.member = machine().team.lead_id;
        for (BufferAccess& access : share.accesses)
            access.needed = unite(access.needed, access.written);
        submitter_.bring_data_now(share, execution_);
        submitter_.submit_share(share, execution_);
        const Share* moved = &share;
        submitter_.note_accesses({&moved, 1});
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
    PlanCache::Plan split_;
    Execution& execution_;
    TimeSpan moving_;
    std::vector<const Share*> refused_;
};

}  // namespace

std::string_view run_split(const Launch& launch, const ShareSubmitter& submitter,
                           const Placement& placement, Execution& execution) {
    return SplitRun(launch, submitter, placement, execution).run();
}

}  // namespace yoke::runtime
