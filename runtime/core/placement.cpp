#include "runtime/core/placement.hpp"

#include "runtime/core/dealing.hpp"
#include "runtime/core/launch_form.hpp"
#include "runtime/core/launch_plan.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using scheduler::MemberWeight;
using Weights = std::vector<MemberWeight>;

Placement whole(std::string_view reason, bool is_about_kernel = false) {
    return {nullptr, {reason, is_about_kernel}};
}

bool is_twin_of_lead(const Member& member, const Team& team) {
    return member.profile().identity == team.lead().profile().identity;
}

/// By the device's own limits, which need no build to be known.
bool fits_device(const Launch& launch, const DeviceProfile& device) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (launch.shape.local_size[axis] > device.max_local_size[axis]) return false;
    }
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (!buffer) continue;
        const bool is_constant = launch.code->signature().arguments[index].kind ==
                                 compiler::ArgumentKind::constant_pointer;
        if (is_constant && buffer->size_bytes() > device.max_constant_bytes) return false;
    }
    return true;
}

/// Whether `holds(Buffer, ArgumentInfo)` for every image argument.
bool for_all_images(const Launch& launch, auto&& holds) {
    if (!launch.code->takes_images()) return true;
    const compiler::ArgumentInfo* declared = launch.code->signature().arguments.data();
    return std::ranges::all_of(launch.arguments.list, [&](const auto& argument) {
        const compiler::ArgumentInfo& info = *declared++;
        return info.kind != compiler::ArgumentKind::image || holds(*argument.buffer, info);
    });
}

bool runs_images(const Launch& launch, Member& member) {
    return for_all_images(launch, [&](const Buffer& image, const compiler::ArgumentInfo& info) {
        return member.runs_image(*image.image(), info.access);
    });
}

/// A driver may write all of an image over a buffer, which in the host copy is other shares' too.
bool can_share_images(const Launch& launch, Member& member) {
    const auto is_safe = [&](const Buffer& image, const compiler::ArgumentInfo& info) {
        return !is_written_image(info) || member.profile().is_engine ||
               image.storage().memory_of(member) != scheduler::MemoryId::host;
    };
    return runs_images(launch, member) && for_all_images(launch, is_safe);
}

/// May wait for a compiler.
bool fits_kernel(const Launch& launch, Member& member, Variant variant) {
    if (has_code_on(member, launch, variant, true) != true) return false;
    // NVIDIA's driver runs larger groups than it reports for a kernel, and programs rely on that.
    if (is_twin_of_lead(member, launch.code->machine().team)) return true;
    const KernelLimits& limits = launch.code->kernel_on(member, variant)->limits();
    return scheduler::volume(launch.shape.local_size) <= limits.max_group_items &&
           limits.local_memory_bytes + launch.arguments.local_bytes() <=
               member.profile().local_memory_bytes;
}

/// Takes away the weights of members that fail `can_run`, and tells the history of them.
void keep_members(const Launch& launch, Weights& weights, auto&& can_run) {
    Machine& machine = launch.code->machine();
    std::erase_if(weights, [&](const MemberWeight& part) {
        if (can_run(machine.team[part.member])) return false;
        launch.code->history().with_policy(launch.work_items(),
                                           [&](auto& policy) { policy.exclude(part.member); });
        return true;
    });
}

Placement planned(const Launch& launch, const compiler::KernelSummary& summary,
                  const Weights& weights) {
    PlanCache::Plan plan = plan_launch(launch, summary, weights);
    if (plan->shares.empty()) return {nullptr, {plan->whole_reason, true}, false, plan};
    if (summary.prints && plan->sharing.is_speculative()) {
        return whole("it would print twice if its shares conflicted", true);
    }
    return {.split = std::move(plan), .weights = weights};
}

/// Nothing if analysis or a build is still under way and `waits` is false.
std::optional<Placement> try_split(const Launch& launch, Weights weights, bool waits) {
    KernelCode& code = *launch.code;
    const Team& team = code.machine().team;
    const compiler::KernelSummary* summary = waits ? &code.summary() : code.summary_if_ready();
    if (!summary) return std::nullopt;
    if (!summary->whole_reason.empty()) return whole(summary->whole_reason, true);

    keep_members(launch, weights, [&](Member& member) {
        return (is_twin_of_lead(member, team) ||
                (!summary->needs_lockstep && fits_device(launch, member.profile()))) &&
               can_share_images(launch, member);
    });
    if (weights.size() < 2) {
        return whole(summary->needs_lockstep ? "its work-items may rely on running in lockstep"
                                             : "no other member can run it",
                     true);
    }
    // Members build only for a split that is safe.
    Placement placement = planned(launch, *summary, weights);
    if (!placement.split) return placement;

    bool all_ready = true;
    for (const MemberWeight& part : weights) {
        all_ready &=
            has_code_on(team[part.member], launch, code.share_variant(), false).has_value();
    }
    if (!all_ready && !waits) return std::nullopt;

    const std::size_t wanted = weights.size();
    keep_members(launch, weights,
                 [&](Member& member) { return fits_kernel(launch, member, code.share_variant()); });
    if (weights.size() < 2) return whole("no other member can run it", true);
    if (weights.size() < wanted) placement = planned(launch, *summary, weights);
    const bool speculates = placement.split && placement.split->sharing.is_speculative();
    return speculates && !code.history().may_speculate() ? whole(shares_conflicted, true)
                                                         : placement;
}

/// What keeps the launch whole under any policy, and whatever its footprints.
std::optional<Placement> bar_to_splitting(const Launch& launch) {
    KernelCode& code = *launch.code;
    const Machine& machine = code.machine();
    if (machine.team.members.size() == 1) return whole("there is one member");
    if (machine.settings.policy == Policy::single) return whole("the policy is single");
    if (launch.shape.global_size == launch.shape.local_size) return whole("it has one work-group");
    if (const std::string& failure = code.signature().rewrite_failure; !failure.empty()) {
        return whole(failure, true);
    }
    if (&code.home() != &machine.team.lead()) return whole("the lead cannot compile it", true);
    if (!can_share_images(launch, machine.team.lead())) {
        return whole("the lead cannot take a share with those images", true);
    }
    if (code.are_splits_forbidden()) return whole("a member failed to take its share", true);
    return std::nullopt;
}

}  // namespace

std::optional<Placement> place_launch(const Launch& launch, bool may_block) {
    if (std::optional<Placement> barred = bar_to_splitting(launch)) return barred;
    KernelCode& code = *launch.code;
    const Machine& machine = code.machine();
    if (machine.settings.policy != Policy::automatic) {
        Weights weights;
        for (const auto& member : machine.team.members) {
            weights.push_back({member->id(), member->options().weight});
        }
        std::optional<Placement> even = try_split(launch, std::move(weights), may_block);
        return even && even->split && machine.balancer ? deal_chunks(launch, *even) : even;
    }

    scheduler::Proposal proposal = code.history().propose(launch.work_items());
    if (proposal.weights.empty()) {
        return Placement{.reason = {proposal.whole_reason},
                         .wants_timing = proposal.wants_timing,
                         .predicted_seconds = proposal.predicted_seconds};
    }
    Placement placement = try_split(launch, std::move(proposal.weights), false)
                              .value_or(whole("other members were still preparing it"));
    if (placement.split) placement.predicted_seconds = proposal.predicted_seconds;
    return placement;
}

Placement place_by(const Launch& launch, Weights weights) {
    if (std::optional<Placement> barred = bar_to_splitting(launch)) return std::move(*barred);
    return *try_split(launch, std::move(weights), true);
}

bool can_run_whole(const Launch& launch, Member& member) {
    const bool is_like_lead = is_twin_of_lead(member, launch.code->machine().team);
    return (is_like_lead || !launch.code->summary().needs_lockstep) &&
           fits_device(launch, member.profile()) && runs_images(launch, member) &&
           fits_kernel(launch, member, Variant::whole);
}

Member* member_for_whole(const Launch& launch, bool may_block) {
    KernelCode& code = *launch.code;
    Member& home = code.home();
    const bool home_runs_images = runs_images(launch, home);
    if (home_runs_images && has_code_on(home, launch, Variant::whole, may_block) == true) {
        return &home;
    }
    if (home_runs_images && !may_block) return nullptr;
    for (const auto& member : code.machine().team.members) {
        if (!fits_device(launch, member->profile()) || !runs_images(launch, *member)) continue;
        if (!has_code_on(*member, launch, Variant::whole, may_block).has_value()) return nullptr;
        if (fits_kernel(launch, *member, Variant::whole)) return member.get();
    }
    require(home_runs_images, CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "no member can run the kernel with all of its images");
    const std::string failure(code.kernel_on(home, Variant::whole)->prepare(form_of(launch)));
    log(LogLevel::error, "{}", failure);
    throw ApiError(CL_INVALID_PROGRAM_EXECUTABLE, failure);
}

}  // namespace yoke::runtime
