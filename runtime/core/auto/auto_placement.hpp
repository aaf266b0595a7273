#pragma once

#include "runtime/core/auto/experience.hpp"
#include "runtime/core/placement.hpp"
#include "runtime/core/share_submitter.hpp"

/// Shows launches to the `auto` policy, and tells it how they went. All these need a machine with
/// an Experience.
namespace yoke::runtime {

/// At a kernel's first enqueue: starts the background work that its launches are likely to want.
void prepare_for_auto(const Launch& launch, LaunchKey key);

/// With members of like speed, a launch is not placed before the lead can take a share of it and
/// its first timing is in, nor far ahead of its turn. False if that would have had to block.
[[nodiscard]] bool keeps_pace(const Launch& launch, LaunchKey key, const Execution& execution);

/// Nothing if it would have had to block. The lead must have code for the whole launch.
std::optional<Placement> place_automatically(const Launch& launch, LaunchKey key,
                                             const ShareSubmitter& submitter, Execution& execution);

/// Both are for a launch that has just been submitted as the placement says. The execution's
/// tickets are those of the `ran` shares, and `host_span` is for shares that started together.
void report_whole(const Launch& launch, const Placement& placement, Execution& execution);
void report_shares(const Launch& launch, const Placement& placement, const scheduler::Split& ran,
                   std::optional<TimeSpan> host_span, Execution& execution);

}  // namespace yoke::runtime
