#include "runtime/core/eligibility.hpp"

#include "runtime/core/launch_form.hpp"
#include "runtime/core/launch_plan.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using scheduler::MemoryId;
using scheduler::Readiness;

bool is_twin_of_lead(const Launch& launch, const Member& member) {
    const DeviceProfile& lead = launch.code->machine().team.lead().profile();
    return member.profile().is_engine ? lead.is_engine : member.profile().identity == lead.identity;
}

/// By the device's own limits, which need no build to be known.
bool fits_device(const Launch& launch, const DeviceProfile& device) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (launch.shape.local_size[axis] > device.max_local_size[axis]) return false;
    }
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        const Buffer* buffer = launch.arguments.list[index].buffer.get();
        if (!buffer) continue;
        if (device.ignores_sub_buffer_offsets && buffer->parent()) return false;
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

/// The member must have code for the launch.
bool is_within_limits(const Launch& launch, Member& member, Variant variant) {
    // NVIDIA's driver runs larger groups than it reports for a kernel, and programs rely on that.
    if (is_twin_of_lead(launch, member)) return true;
    const KernelLimits& limits = launch.code->kernel_on(member, variant)->limits();
    return scheduler::volume(launch.shape.local_size) <= limits.max_group_items &&
           limits.local_memory_bytes + launch.arguments.local_bytes() <=
               member.profile().local_memory_bytes;
}

Readiness readiness_of_code(const Launch& launch, Member& member, Variant variant) {
    if (member.is_lost()) return Readiness::unable;
    const std::optional<bool> has_code = has_code_on(member, launch, variant, false);
    if (!has_code) return Readiness::preparing;
    return *has_code && is_within_limits(launch, member, variant) ? Readiness::ready
                                                                  : Readiness::unable;
}

/// Groups that wait for each other count on the lead's width, stored addresses on its memory, and
/// lines printed by two members would come out of order.
bool may_leave_lead(const Launch& launch, const compiler::KernelSummary& summary,
                    const Member& member) {
    return summary.whole_reason.empty() && !summary.prints &&
           (!summary.needs_lockstep || is_twin_of_lead(launch, member));
}

Member* first_willing(const Launch& launch, const Refusers& refusers, const auto& is_able) {
    for (Member* member : launch.code->machine().team.survivors()) {
        if (std::ranges::count(refusers, member) == 0 && is_able(*member)) return member;
    }
    return nullptr;
}

/// Programs count on the lead's ways, unless that is the engine, which has none of its own.
bool has_lost_its_home(const Launch& launch) {
    const Member& home = launch.code->home();
    const Member& lead = launch.code->machine().team.lead();
    return home.is_lost() || (&home != &lead && !lead.profile().is_engine && !launch.call);
}

Member* member_away_from_home(const Launch& launch, bool may_block) {
    if (!may_block) {
        const std::vector<Member*> survivors = launch.code->machine().team.survivors();
        const bool is_ready = !survivors.empty() &&
                              readiness_for_whole(launch, *survivors.front()) == Readiness::ready;
        return is_ready ? survivors.front() : nullptr;
    }
    if (Member* member = stand_in_for_whole(launch, {})) return member;
    throw LossError("no member that still works can run " + launch.code->signature().name);
}

}  // namespace

/// A driver may write all of an image over a buffer, which in the host copy is other shares' too.
bool can_share_images(const Launch& launch, Member& member) {
    const auto is_safe = [&](const Buffer& image, const compiler::ArgumentInfo& info) {
        return !is_written_image(info) || member.profile().is_engine ||
               image.storage().memory_of(member) != scheduler::MemoryId::host;
    };
    return runs_images(launch, member) && for_all_images(launch, is_safe);
}

bool may_take_share(const Launch& launch, const compiler::KernelSummary& summary, Member& member) {
    return !member.is_lost() &&
           (is_twin_of_lead(launch, member) ||
            (!summary.needs_lockstep && fits_device(launch, member.profile()))) &&
           can_share_images(launch, member);
}

bool fits_kernel(const Launch& launch, Member& member, Variant variant) {
    return has_code_on(member, launch, variant, true) == true &&
           is_within_limits(launch, member, variant);
}

bool can_run_whole(const Launch& launch, Member& member) {
    return !member.is_lost() &&
           (is_twin_of_lead(launch, member) || !launch.code->summary().needs_lockstep) &&
           fits_device(launch, member.profile()) && runs_images(launch, member) &&
           fits_kernel(launch, member, Variant::whole);
}

bool could_hold_buffers(const Launch& launch, Member& member) {
    std::uint64_t bytes = 0;
    for (const Storage* storage : storages_of(launch)) {
        if (storage->memory_of(member) != MemoryId::host)
            bytes += ledger_of(member).cost_bytes(storage->size_bytes());
    }
    return bytes <= ledger_of(member).capacity_bytes();
}

Readiness readiness_for_share(const Launch& launch, Member& member) {
    const compiler::KernelSummary* summary = launch.code->summary_if_ready();
    if (!summary) return Readiness::preparing;
    if (!summary->whole_reason.empty() || !may_take_share(launch, *summary, member))
        return Readiness::unable;
    return readiness_of_code(launch, member, launch.code->share_variant(member));
}

Readiness readiness_for_whole(const Launch& launch, Member& member) {
    const compiler::KernelSummary* summary = launch.code->summary_if_ready();
    if ((summary && !may_leave_lead(launch, *summary, member)) ||
        !fits_device(launch, member.profile()) || !runs_images(launch, member)) {
        return Readiness::unable;
    }
    const Readiness state = readiness_of_code(launch, member, Variant::whole);
    if (state != Readiness::ready) return state;
    if (!summary) return Readiness::preparing;
    return could_hold_buffers(launch, member) ? Readiness::ready : Readiness::unable;
}

bool can_repeat_on(const Launch& launch, Member& member) {
    return fits_device(launch, member.profile()) && runs_images(launch, member) &&
           readiness_of_code(launch, member, Variant::whole) == Readiness::ready;
}

Member* stand_in_for_whole(const Launch& launch, const Refusers& refusers) {
    return first_willing(launch, refusers, [&](Member& member) {
        const bool is_lead = &member == &launch.code->machine().team.lead();
        return (is_lead || launch.code->summary().whole_reason.empty()) &&
               can_run_whole(launch, member);
    });
}

Member* stand_in_for_share(const Launch& launch, const Refusers& refusers) {
    return first_willing(launch, refusers, [&](Member& member) {
        return may_take_share(launch, launch.code->summary(), member) &&
               fits_kernel(launch, member, launch.code->share_variant(member));
    });
}

Member* member_for_whole(const Launch& launch, bool may_block) {
    if (has_lost_its_home(launch)) [[unlikely]]
        return member_away_from_home(launch, may_block);
    KernelCode& code = *launch.code;
    Member& home = code.home();
    const bool home_runs_images = runs_images(launch, home);
    if (home_runs_images && has_code_on(home, launch, Variant::whole, may_block) == true) {
        return &home;
    }
    if (home_runs_images && !may_block) return nullptr;
    for (const auto& member : code.machine().team.members) {
        if (member->is_lost() || !fits_device(launch, member->profile()) ||
            !runs_images(launch, *member))
            continue;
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
