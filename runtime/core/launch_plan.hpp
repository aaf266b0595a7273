#pragma once

#include "runtime/core/launch.hpp"

namespace yoke::runtime {

using Storages = SmallVector<Storage*, 12>;

/// The storages that a launch's arguments point into, each once, in the arguments' order. A share's
/// accesses are in this order too.
Storages storages_of(const Launch& launch);

/// Divides a launch by weight, if its footprints allow. One weight gives one share of everything.
PlanCache::Plan plan_launch(const Launch& launch, const compiler::KernelSummary& summary,
                            std::span<const scheduler::MemberWeight> weights);

/// The whole launch on one member, knowing nothing of the kernel but which pointers are `constant`.
scheduler::Share share_without_analysis(const Launch& launch, scheduler::MemberId member);

}  // namespace yoke::runtime
