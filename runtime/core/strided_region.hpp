#pragma once

#include <span>

#include "compiler/summary/footprint.hpp"
#include "scheduler/split.hpp"

/// Turns the compiler's strided ranges into regions of bounded size, moved on by `base_bytes`.
namespace yoke::runtime {

/// At least those bytes: ranges with too many pieces have their smallest gaps closed.
scheduler::Region region_covering(std::span<const compiler::StridedRange> ranges,
                                  std::uint64_t base_bytes);

/// At most those bytes: ranges with too many pieces are left out.
scheduler::Region region_within(std::span<const compiler::StridedRange> ranges,
                                std::uint64_t base_bytes);

/// Adds one argument's footprint to that of the buffer which it points into.
void add_footprint(scheduler::BufferFootprint& all, const compiler::Footprint& part,
                   std::uint64_t base_bytes);

/// A box of a launch's groups, as footprints take it.
compiler::GroupRange group_range(const scheduler::LaunchShape& shape,
                                 const scheduler::GroupBox& groups);

}  // namespace yoke::runtime
