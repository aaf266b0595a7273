#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "scheduler/sharing.hpp"

/// Merging a run of bytes on the host. A run starts at a cell, and need not be aligned in memory.
namespace yoke::runtime {

/// Copies to `ours` each cell of `theirs` that differs from `pristine`.
void take_changes(std::span<std::byte> ours, const std::byte* theirs, const std::byte* pristine,
                  std::uint64_t cell_bytes);

/// Whether two of the copies differ from `pristine` in one cell.
bool have_collided(std::span<const std::byte* const> copies, std::span<const std::byte> pristine,
                   std::uint64_t cell_bytes);

/// For a combination of integers of 4 or 8 bytes: the one that changes no other.
std::vector<std::byte> identity_of(scheduler::MergeRule rule, std::uint64_t width_bytes);

/// Folds `theirs` into `ours`, which holds whole integers.
void combine(std::span<std::byte> ours, const std::byte* theirs, scheduler::MergeRule rule,
             std::uint64_t width_bytes);

}  // namespace yoke::runtime
