#pragma once

#include "runtime/core/index_reader.hpp"

namespace yoke::runtime {

using Storages = SmallVector<Storage*, 12>;

/// The storages that a launch's arguments point into, each once, in the arguments' order. A share's
/// accesses are in this order too.
Storages storages_of(const Launch& launch);

std::size_t index_in(std::span<Storage* const> storages, const Buffer& buffer);

/// The operand that an argument points into, if any.
std::optional<std::size_t> operand_of(const Launch& launch, std::size_t argument,
                                      std::span<const scheduler::Operand> operands);

/// Whether those groups must run from the split source, and what it then takes.
bool takes_share_argument(const Launch& launch, const scheduler::GroupBox& groups);
compiler::ShareArgument share_argument_of(const scheduler::LaunchShape& shape,
                                          const scheduler::GroupBox& groups);

/// One for each of the launch's storages.
std::vector<scheduler::BufferFootprint> footprints_of(
    const Launch& launch, const compiler::KernelSummary& summary, const scheduler::GroupBox& groups,
    const compiler::IndexReader& read_indices = {});

/// Equal for launches whose footprints are. If they read indices, it needs the StorageLock.
std::string footprint_key(const Launch& launch, const compiler::KernelSummary& summary,
                          bool reads_indices);

/// Divides a launch by weight, if its footprints allow. One weight gives one share of everything.
PlanCache::Plan plan_launch(const Launch& launch, const compiler::KernelSummary& summary,
                            std::span<const scheduler::MemberWeight> weights,
                            const compiler::IndexReader& read_indices = {},
                            std::optional<std::size_t> only_axis = std::nullopt);

/// See scheduler::plan_queue().
PlanCache::Plan plan_queued_launch(const Launch& launch, std::size_t axis,
                                   std::span<const scheduler::Chunk> chunks);

/// The same split by the contents of index arrays, if the kernel has any and that adds no risk.
PlanCache::Plan narrowed(const Launch& launch, PlanCache::Plan split,
                         std::span<const scheduler::MemberWeight> weights,
                         const compiler::IndexReader& read_indices);

/// The whole launch on one member, taken to touch every byte of its buffers.
scheduler::Share share_of_everything(const Launch& launch, scheduler::MemberId member);

/// Some groups on one member, with their footprints. It waits for the analysis.
scheduler::Share share_with_footprints(const Launch& launch, scheduler::MemberId member,
                                       const scheduler::GroupBox& groups);

/// The same share with the gaps in its accesses closed, so that they move and are recorded at once.
scheduler::Share without_gaps(const scheduler::Share& share);

}  // namespace yoke::runtime
