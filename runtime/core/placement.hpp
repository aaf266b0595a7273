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
    bool wants_timing = false;                     ///< Of a whole launch, for `auto` to learn from.
    PlanCache::Plan refused_split;                 ///< Keeps the reason's text alive.
    std::vector<scheduler::MemberWeight> weights;  ///< Those that the split was planned with.
    bool is_for_capacity = false;  ///< It is no wish of the policy's, which learns nothing from it.
    std::shared_ptr<const scheduler::LaunchFacts>
        facts;                     ///< What the Balancer was told, if it dealt the split.
    double predicted_seconds = 0;  ///< By the policy. Zero if it has no estimate.
};

/// Asks the policy, and checks that its wish is safe and that the members can meet it. Nothing if
/// the answer must wait for a compiler and the caller may not; `auto` never waits.
std::optional<Placement> place_launch(const Launch& launch, bool may_block);

/// The same for a wish of the caller's. This and the next may wait for a compiler.
Placement place_by(const Launch& launch, std::vector<scheduler::MemberWeight> weights);

/// Whether the member could stand in for the lead, memory apart.
bool can_run_whole(const Launch& launch, Member& member);

/// The kernel's home member, or failing that any that can take this launch. Null if the answer must
/// wait for a compiler and the caller may not. Throws ApiError if there is none.
Member* member_for_whole(const Launch& launch, bool may_block);

}  // namespace yoke::runtime
