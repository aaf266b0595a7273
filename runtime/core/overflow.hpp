#pragma once

#include "runtime/core/index_reader.hpp"
#include "runtime/core/placement.hpp"

/// Launches whose buffers are larger than the member that would run them whole.
namespace yoke::runtime {

/// The first of these that fits, as a split of one or more shares:
///
/// 1. whole on `member`, in one piece;
/// 2. if it `may_spread`, in one piece on each member that has memory of its own, by capacity;
/// 3. whole on `member`, in slices;
/// 4. whole on another member, in one piece or in slices.
///
/// It may wait for a compiler. If none fits it logs the sizes and throws ApiError.
Placement place_within_memory(const Launch& launch, Member& member, bool may_spread,
                              const compiler::IndexReader& read_indices);

/// Whether the launch fits whole on some member, in one piece or in slices.
bool fits_unsplit(const Launch& launch, const compiler::IndexReader& read_indices);

/// For a launch that is being enqueued, since a program can recover from a call that fails. False
/// if it depends on what an index array will hold. It throws as above if there is surely no room,
/// but first tries smaller work-groups if the kernel cannot tell them apart.
[[nodiscard]] bool is_sure_of_room(Launch& launch);

}  // namespace yoke::runtime
