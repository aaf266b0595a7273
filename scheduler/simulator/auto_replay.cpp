#include "scheduler/simulator/auto_replay.hpp"

namespace yoke::scheduler {
namespace {

class RecordedLaunch final : public LaunchView {
public:
    RecordedLaunch(const Step& step, Devices& devices, double now, double ready)
        : step_(step), devices_(devices), ready_(ready) {
        for (const Step::Use& use : step.uses) {
            Devices::Buffer& buffer = devices.buffer(use);
            views_.push_back({use.range, use.is_written, &buffer.holders, &buffer.affinity});
        }
        groups = step.groups;
        work_items = static_cast<double>(step.work_items);
        buffers = views_;
        now_seconds = now;
        if (groups.group_count() == 1) bar_to_splitting = "it has one work-group";
        for (std::size_t index = 0; index < devices.costs().members.size(); ++index)
            may_wait |= devices.free_at(static_cast<MemberId>(index)) > ready;
    }

    MemoryId memory_of(std::size_t /*buffer*/, MemberId member) override {
        return devices_.memory_of(member);
    }

    bool is_fresh(std::size_t buffer, MemberId member) override {
        const MemoryId memory = devices_.memory_of(member);
        return member != devices_.costs().lead &&
               !devices_.buffer(step_.uses[buffer]).touched_bytes.contains(memory);
    }

    Readiness readiness(MemberId member, bool /*for_share*/) override {
        const bool is_bound = !step_.outline->whole_reason.empty() && groups.group_count() > 1;
        return is_bound && member != devices_.costs().lead ? Readiness::unable : Readiness::ready;
    }

    Plan plan(std::span<const MemberWeight> weights, std::optional<std::size_t> /*axis*/) override {
        return std::make_shared<Split>(step_.outline->split_by(groups, weights));
    }

    bool is_analysed() override { return true; }
    bool allows_pieces(MemberId /*member*/) override {
        return !may_wait && step_.outline->whole_reason.empty();
    }

    double wait_seconds(MemberId member, double /*run_seconds*/) override {
        return std::max(0.0, devices_.free_at(member) - ready_);
    }

private:
    const Step& step_;
    Devices& devices_;
    double ready_;
    std::vector<BufferView> views_;
};

}  // namespace

void AutoReplay::Kernel::learn_until(double time) {
    for (; !being_timed.empty() && being_timed.front().first <= time; being_timed.pop_front())
        policy.observe(being_timed.front().second);
}

AutoReplay::Kernel& AutoReplay::kernel_for(const Step& step, LaunchSize size) {
    if (const auto found = kernels_.find(step.kernel); found != kernels_.end())
        return found->second;
    Kernel& made = kernels_.emplace(step.kernel, Kernel{{costs_, size}}).first->second;
    if (!lessons_.empty() && lessons_[step.kernel]) made.policy.recall(*lessons_[step.kernel]);
    return made;
}

double AutoReplay::run(const Step& step, Devices& devices, LaunchReplay& replay, double now,
                       double ready) {
    RecordedLaunch view(step, devices, now, ready);
    Kernel& kernel = kernel_for(step, view.size());
    if (costs_.has_rivals()) {
        now = std::max(now, ready - planning_horizon_seconds);
        if (!kernel.policy.speeds().is_trusted() && !kernel.being_timed.empty())
            now = std::max(now, std::min(ready, kernel.being_timed.front().first));
    }
    kernel.learn_until(view.now_seconds = now);
    const Choice choice = kernel.policy.decide(view);

    LaunchTiming timing{view.work_items, step.outline->axis};
    double submitted = now;
    if (choice.pieces) {
        replay.run_pieces(*choice.pieces);
        submitted = replay.end();
    } else if (choice.split) {
        const bool merges = choice.split->sharing.interact;
        replay.run_shares(*choice.split, now < ready || choice.delay_seconds > 0 || merges);
        submitted = merges ? replay.end() : ready;
        const double longest = std::ranges::max(replay.ran(), {}, &PieceTiming::seconds).seconds;
        timing.overhead_seconds = replay.end() - ready - longest - choice.delay_seconds;
    } else {
        replay.run_whole(choice.member);
    }
    timing.pieces = replay.ran();
    timing.cold_seconds = choice.cold_seconds;
    if (choice.wants_timing) kernel.being_timed.emplace_back(replay.end(), std::move(timing));
    return submitted;
}

std::vector<std::optional<Lessons>> AutoReplay::lessons(std::size_t kernels) {
    std::vector<std::optional<Lessons>> all(kernels);
    for (auto& [index, kernel] : kernels_) {
        kernel.learn_until(std::numeric_limits<double>::infinity());
        all[index] = kernel.policy.lessons();
    }
    return all;
}

}  // namespace yoke::scheduler
