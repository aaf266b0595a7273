#pragma once

#include "runtime/core/launch.hpp"

/// Which members can run a launch, or a share of it.
namespace yoke::runtime {

/// By all that is known without building the kernel there.
bool may_take_share(const Launch& launch, const compiler::KernelSummary& summary, Member& member);
bool can_share_images(const Launch& launch, Member& member);

/// May wait for a compiler.
bool fits_kernel(const Launch& launch, Member& member, Variant variant);

/// Whether the member could stand in for the lead, memory apart. May wait for a compiler.
bool can_run_whole(const Launch& launch, Member& member);

/// Whether whole copies of the launch's buffers are within its capacity.
bool could_hold_buffers(const Launch& launch, Member& member);

/// These never wait, and start what is missing. The second is for a member other than the lead, and
/// the third for one that has run the kernel whole before.
scheduler::Readiness readiness_for_share(const Launch& launch, Member& member);
scheduler::Readiness readiness_for_whole(const Launch& launch, Member& member);
bool can_repeat_on(const Launch& launch, Member& member);

/// Members that have refused a launch.
using Refusers = SmallVector<const Member*, 2>;

/// The best of the others that can take the whole launch, or a share of it, from a member that has
/// failed. Null if there is none. Both may wait for a compiler.
Member* stand_in_for_whole(const Launch& launch, const Refusers& refusers);
Member* stand_in_for_share(const Launch& launch, const Refusers& refusers);

/// The kernel's home member, or failing that any that can take this launch. Null if the answer must
/// wait for a compiler and the caller may not. Throws ApiError if there is none.
Member* member_for_whole(const Launch& launch, bool may_block);

}  // namespace yoke::runtime
