#include "runtime/core/placement.hpp"

#include "runtime/core/dealing.hpp"
#include "runtime/core/eligibility.hpp"
#include "runtime/core/launch_form.hpp"
#include "runtime/core/launch_plan.hpp"

namespace yoke::runtime {
namespace {

using scheduler::MemberWeight;
using scheduler::no_other_member;
using Weights = std::vector<MemberWeight>;

constexpr std::string_view relies_on_lockstep = "its work-items may rely on running in lockstep";

PlanCache::Plan refusal(std::string_view reason) {
    return std::make_shared<scheduler::Split>(scheduler::Split{{}, std::string(reason)});
}

Placement placement_of(PlanCache::Plan plan, Weights weights) {
    if (plan->shares.empty()) return {.reason = {plan->whole_reason, true}, .refused_split = plan};
    return {.split = std::move(plan), .weights = std::move(weights)};
}

/// Whatever speculation has shown.
PlanCache::Plan plan_allowed_split(const Launch& launch, const compiler::KernelSummary& summary,
                                   std::span<const MemberWeight> weights,
                                   std::optional<std::size_t> axis) {
    if (!summary.whole_reason.empty()) return refusal(summary.whole_reason);
    const auto is_able = [&](const MemberWeight& part) {
        return may_take_share(launch, summary, launch.code->machine().team[part.member]);
    };
    if (std::ranges::count_if(weights, is_able) < 2 && summary.needs_lockstep)
        return refusal(relies_on_lockstep);
    if (weights.size() < 2) return refusal(no_other_member);
    PlanCache::Plan plan = plan_launch(launch, summary, weights, {}, axis);
    return summary.prints && plan->sharing.is_speculative()
               ? refusal("it would print twice if its shares conflicted")
               : plan;
}

PlanCache::Plan unless_it_conflicts(const Launch& launch, PlanCache::Plan plan) {
    const bool is_paused =
        !plan->shares.empty() && plan->sharing.is_speculative() && !launch.code->may_speculate();
    return is_paused ? refusal(shares_conflicted) : std::move(plan);
}

/// Nothing if analysis or a build is still under way and `waits` is false.
std::optional<Placement> try_split(const Launch& launch, Weights weights, bool waits) {
    KernelCode& code = *launch.code;
    const Team& team = code.machine().team;
    const compiler::KernelSummary* summary = waits ? &code.summary() : code.summary_if_ready();
    if (!summary) return std::nullopt;

    std::erase_if(weights, [&](const MemberWeight& part) {
        return !may_take_share(launch, *summary, team[part.member]);
    });
    // Members build only for a split that is safe.
    PlanCache::Plan plan = plan_allowed_split(launch, *summary, weights, std::nullopt);
    if (plan->shares.empty()) return placement_of(plan, {});

    bool all_ready = true;
    for (const MemberWeight& part : weights) {
        Member& member = team[part.member];
        all_ready &= has_code_on(member, launch, code.share_variant(member), false).has_value();
    }
    if (!all_ready && !waits) return std::nullopt;

    const auto is_unfit = [&](const MemberWeight& part) {
        return !fits_kernel(launch, team[part.member], code.share_variant(team[part.member]));
    };
    if (std::erase_if(weights, is_unfit) > 0)
        plan = plan_allowed_split(launch, *summary, weights, std::nullopt);
    return placement_of(unless_it_conflicts(launch, std::move(plan)), std::move(weights));
}

}  // namespace

std::optional<WholeReason> bar_to_splitting(const Launch& launch) {
    KernelCode& code = *launch.code;
    const Machine& machine = code.machine();
    if (machine.team.members.size() == 1) return WholeReason{"there is one member"};
    if (machine.settings.policy == Policy::single) return WholeReason{"the policy is single"};
    if (launch.shape.global_size == launch.shape.local_size)
        return WholeReason{"it has one work-group"};
    if (const std::string& failure = code.signature().rewrite_failure; !failure.empty()) {
        return WholeReason{failure, true};
    }
    if (machine.team.lead().is_lost()) return WholeReason{"the lead is lost", true};
    if (&code.home() != &machine.team.lead())
        return WholeReason{"the lead cannot compile it", true};
    if (!can_share_images(launch, machine.team.lead())) {
        return WholeReason{"the lead cannot take a share with those images", true};
    }
    if (code.are_splits_forbidden()) return WholeReason{"a member failed to take its share", true};
    return std::nullopt;
}

PlanCache::Plan plan_safe_split(const Launch& launch, const compiler::KernelSummary& summary,
                                std::span<const MemberWeight> weights,
                                std::optional<std::size_t> axis) {
    if (summary.prints) return refusal("its lines would be printed out of order");
    return unless_it_conflicts(launch, plan_allowed_split(launch, summary, weights, axis));
}

std::optional<Placement> place_launch(const Launch& launch, bool may_block) {
    if (const std::optional<WholeReason> bar = bar_to_splitting(launch))
        return Placement{.reason = *bar};
    const Machine& machine = launch.code->machine();
    if (machine.experience) return Placement{.reason = {"the lead cannot run it", true}};
    Weights weights;
    for (const auto& member : machine.team.members) {
        weights.push_back({member->id(), member->options().weight});
    }
    std::optional<Placement> even = try_split(launch, std::move(weights), may_block);
    return even && even->split && machine.balancer ? deal_chunks(launch, *even) : even;
}

Placement place_by_partition(const Launch& launch) {
    const Weights& partition = launch.call->partition;
    if (partition.size() == 1) return {.reason = {"its partition has one member"}};
    return placement_of(
        plan_launch(launch, launch.code->summary(), partition, {}, launch.call->partition_axis),
        partition);
}

Placement place_by(const Launch& launch, Weights weights) {
    if (const std::optional<WholeReason> bar = bar_to_splitting(launch)) return {.reason = *bar};
    return *try_split(launch, std::move(weights), true);
}

}  // namespace yoke::runtime
