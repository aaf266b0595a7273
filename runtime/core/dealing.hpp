#pragma once

#include "runtime/core/placement.hpp"

namespace yoke::runtime {

/// Has the machine's Balancer deal out a launch. `even` is a safe split of it among all the members
/// that can run it, and gives the axis.
Placement deal_chunks(const Launch& launch, const Placement& even);

/// Tells the Balancer how such a launch went, if it learns. It then waits for the `tickets`, which
/// are those of the `split`'s shares.
void report_chunks(const Launch& launch, const scheduler::LaunchFacts& facts,
                   const scheduler::Split& split, std::span<const Ticket> tickets);

}  // namespace yoke::runtime
