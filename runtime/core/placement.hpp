#pragma once

#include <optional>

#include "runtime/core/launch.hpp"
#include "scheduler/balance.hpp"

namespace yoke::runtime {

inline constexpr std::string_view shares_conflicted =
    "its shares changed the same data when it was split on speculation";

/// Where the policy wants a launch to run.
struct Placement {
    PlanCache::Plan split;  ///< Null to run whole.
    WholeReason reason;
    PlanCache::Plan refused_split;  ///< Keeps the reason's text alive.
    std::vector<scheduler::MemberWeight>
        weights;  ///< That the split was planned with, but by `auto`.
    /// What the Balancer was told, if it dealt the split.
    std::shared_ptr<const scheduler::LaunchFacts> facts;
    double predicted_seconds = 0;  ///< By the policy. Zero if it has no estimate.
    /// What `auto` chose, if it did, and for what kind of launch. It then wants to hear the
    /// outcome.
    std::optional<scheduler::Choice> choice;
    scheduler::LaunchKey key;

    std::span<const scheduler::MemberWeight> split_weights() const {
        return choice ? *choice->partition : weights;
    }
};

/// What keeps the launch whole under any policy, and whatever its footprints.
std::optional<WholeReason> bar_to_splitting(const Launch& launch);

/// For `auto`: a split by those weights, or why there may be none. It does not ask whether members
/// have code.
PlanCache::Plan plan_safe_split(const Launch& launch, const compiler::KernelSummary& summary,
                                std::span<const scheduler::MemberWeight> weights,
                                std::optional<std::size_t> axis);

/// Asks the policy, and checks that its wish is safe and that the members can meet it. Nothing if
/// the answer must wait for a compiler and the caller may not. Under `auto` it is only for a launch
/// that the lead cannot run.
std::optional<Placement> place_launch(const Launch& launch, bool may_block);

/// For an operation's call that has a partition, whatever the policy.
Placement place_by_partition(const Launch& launch);

/// What place_launch() does, for a wish of the caller's. It may wait for a compiler.
Placement place_by(const Launch& launch, std::vector<scheduler::MemberWeight> weights);

}  // namespace yoke::runtime
