#include "runtime/core/dealing.hpp"

#include "runtime/core/balancer.hpp"
#include "runtime/core/eligibility.hpp"
#include "runtime/core/launch_plan.hpp"
#include "runtime/core/tracing.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

LaunchFacts facts_of(const Launch& launch, const Placement& even) {
    const GroupBox all = launch.shape.all_groups();
    const std::uint64_t slabs = all.size()[even.split->axis];
    LaunchFacts facts{launch.code->signature().name, launch.work_items(), slabs,
                      all.group_count() / slabs};
    for (const auto& member : launch.code->machine().team.members) {
        const bool can_run =
            std::ranges::count(even.weights, member->id(), &MemberWeight::member) > 0;
        facts.members.push_back(
            {member->name(), member->options().weight, member->profile().peak_rate, can_run});
    }
    return facts;
}

/// Null if they must be gathered instead. Queued chunks work on whole copies of the buffers.
PlanCache::Plan queue_of(const Launch& launch, const Placement& even, const Chunks& chunks) {
    const auto has_room = [&](const MemberWeight& part) {
        return could_hold_buffers(launch, launch.code->machine().team[part.member]);
    };
    if (even.split->sharing.interact || !std::ranges::all_of(even.weights, has_room))
        return nullptr;
    PlanCache::Plan queue = plan_queued_launch(launch, even.split->axis, chunks);
    return queue->shares.empty() ? nullptr : queue;
}

}  // namespace

Placement deal_chunks(const Launch& launch, const Placement& even) {
    const auto facts = std::make_shared<const LaunchFacts>(facts_of(launch, even));
    Chunks chunks = launch.code->machine().balancer->plan(*facts);
    if (chunks.empty()) return {nullptr, {"the policy's plan was refused", true}};
    trace::note_plan(chunks, even.split->axis);

    Placement placement{.reason = {"the policy's chunks all went to one member"}, .facts = facts};
    if (!is_one_for_each_member(chunks)) {
        placement.split = queue_of(launch, even, chunks);
        if (placement.split) {
            placement.weights = even.weights;
            return placement;
        }
        chunks = gathered(chunks, *facts);
    }
    placement.weights = weights_of(std::move(chunks));
    placement.split =
        plan_launch(launch, launch.code->summary(), placement.weights, {}, even.split->axis);
    // Other cuts than the even one's may be unsafe, or need a speculation that was not allowed for.
    const bool adds_risk =
        placement.split->sharing.is_speculative() && !even.split->sharing.is_speculative();
    if (placement.split->shares.empty() || adds_risk) {
        placement.split = even.split;
        placement.weights = even.weights;
    }
    return placement;
}

void report_chunks(const Launch& launch, const LaunchFacts& facts, const Split& split,
                   std::span<const Ticket> tickets) {
    Balancer& balancer = *launch.code->machine().balancer;
    if (!balancer.learns()) return;
    Tickets all;
    all.add(tickets);
    all.wait();
    Chunks chunks;
    for (std::size_t index = 0; index < split.shares.size(); ++index) {
        const auto& [member, groups, accesses] = split.shares[index];
        chunks.push_back({{groups.begin[split.axis], groups.end[split.axis]},
                          member,
                          tickets[index].signal->times().seconds()});
    }
    balancer.observe(facts, chunks);
}

}  // namespace yoke::runtime
