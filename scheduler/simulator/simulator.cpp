#include "scheduler/simulator/simulator.hpp"

#include <cmath>
#include <stdexcept>

#include "scheduler/simulator/auto_replay.hpp"
#include "scheduler/simulator/transfer_replay.hpp"

namespace yoke::scheduler {
namespace {

/// A thread spins for a wait this short, and needs no waking.
constexpr double spin_seconds = 30e-6;

/// Takes the calls in their recorded order, and gives each command the earliest time that it can
/// have after those before it.
class Simulation {
public:
    Simulation(const Recording& recording, const SimulatedMachine& machine, SimulatedPolicy policy,
               std::vector<std::optional<Lessons>> lessons)
        : recording_(recording),
          machine_(machine),
          policy_(policy),
          devices_(machine.costs),
          automatic_(machine.costs, std::move(lessons)) {
        summary_.kernels.resize(recording.kernels.size());
    }

    RunSummary run() {
        for (const Step& step : recording_.steps) {
            double& clock = threads_[step.thread] += step.own_seconds;
            if (step.kind == Step::Kind::wait) {
                const double end =
                    ready_time(step, step.queue != 0 ? queues_[step.queue].all_ended : 0);
                if (end > clock) clock = end + (end - clock > spin_seconds ? wake_seconds : 0);
            } else if (step.number == 0) {
                replay_transfer(step, recording_.machine, devices_, clock);
            } else {
                enqueue(step, clock);
            }
        }
        summary_.busy_seconds = busy_.seconds();
        summary_.members = devices_.totals();
        return summary_;
    }

    std::vector<std::optional<Lessons>> lessons() {
        return automatic_.lessons(recording_.kernels.size());
    }

private:
    struct Queue {
        double fence_ended = 0;
        double fence_submitted = 0;
        double all_ended = 0;
    };

    double ready_time(const Step& step, double earliest) const {
        for (const std::uint64_t number : step.after) {
            if (const auto found = ends_.find(number); found != ends_.end())
                earliest = std::max(earliest, found->second);
        }
        return earliest;
    }

    void enqueue(const Step& step, double called) {
        Queue& queue = queues_[step.queue];
        const bool follows_all = step.kind == Step::Kind::marker && step.after.empty();
        const double built = called + step.build_seconds;
        const double ready =
            ready_time(step, std::max(built, follows_all ? queue.all_ended : queue.fence_ended));
        double submitted = std::max(built, queue.fence_submitted);
        const double end = step.kind == Step::Kind::launch
                               ? launch(step, ready, submitted)
                               : replay_transfer(step, recording_.machine, devices_, ready);
        ends_[step.number] = end;
        queue.all_ended = std::max(queue.all_ended, end);
        if (step.is_in_order || step.is_barrier) queue = {end, submitted, queue.all_ended};
        busy_.add(called, end);
        summary_.seconds = std::max(summary_.seconds, end);
    }

    double launch(const Step& step, double ready, double& submitted) {
        using enum SimulatedPolicy::Kind;
        LaunchReplay replay(step, recording_.kernels[step.kernel], devices_, ready);
        const bool has_choice = machine_.members.size() > 1 && policy_.kind != single;
        if (has_choice && (policy_.kind == automatic || policy_.kind == warm_automatic)) {
            submitted = automatic_.run(step, devices_, replay, submitted, ready);
        } else if (has_choice && step.outline->whole_reason.empty()) {
            deal(step, replay);
        } else {
            replay.run_whole(machine_.costs.lead);
        }
        RunSummary::Kernel& kernel = summary_.kernels[step.kernel];
        ++kernel.launches;
        kernel.split_launches += replay.was_split();
        kernel.seconds += replay.end() - ready;
        return replay.end();
    }

    void deal(const Step& step, LaunchReplay& replay) const {
        const std::uint64_t slabs = step.groups.size()[step.outline->axis];
        const LaunchFacts facts{recording_.kernels[step.kernel].name, step.work_items, slabs,
                                step.groups.group_count() / slabs, machine_.members};
        Chunks chunks =
            policy_.dealer ? policy_.dealer->plan(facts) : chunks_by_weight(slabs, facts.weights());
        if (const std::string fault = fault_in(chunks, facts); !fault.empty())
            throw std::runtime_error("the policy's plan for " + facts.kernel + " is refused: it " +
                                     fault);
        std::erase_if(chunks, [](const Chunk& chunk) { return chunk.slabs.empty(); });

        if (is_one_for_each_member(chunks) || step.outline->needs_merge) {
            const Chunks shares = is_one_for_each_member(chunks) ? chunks : gathered(chunks, facts);
            replay.run_shares(step.outline->split_by(step.groups, weights_of(shares)), true);
        } else {
            replay.run_queue(chunks);
        }
        if (!policy_.dealer || !policy_.dealer->learns()) return;
        const auto slab_at = [slabs](double position) {
            return static_cast<std::uint64_t>(std::round(position * static_cast<double>(slabs)));
        };
        chunks.clear();
        for (const auto& [member, from, to, seconds] : replay.ran())
            chunks.push_back({{slab_at(from), slab_at(to)}, member, seconds});
        policy_.dealer->observe(facts, chunks);
    }

    const Recording& recording_;
    const SimulatedMachine& machine_;
    SimulatedPolicy policy_;
    Devices devices_;
    AutoReplay automatic_;
    std::unordered_map<std::uint64_t, double> threads_;  ///< Their clocks.
    std::unordered_map<std::uint64_t, Queue> queues_;
    std::unordered_map<std::uint64_t, double> ends_;  ///< By command.
    BusyTime busy_;
    RunSummary summary_;
};

}  // namespace

RunSummary simulate(const Recording& recording, const SimulatedMachine& machine,
                    SimulatedPolicy policy) {
    Simulation first(recording, machine, policy, {});
    RunSummary summary = first.run();
    if (policy.kind != SimulatedPolicy::Kind::warm_automatic) return summary;
    return Simulation(recording, machine, policy, first.lessons()).run();
}

}  // namespace yoke::scheduler
