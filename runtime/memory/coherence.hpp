#pragma once

#include "runtime/memory/storage.hpp"

/// Moves the bytes that a memory lacks, and no others. Callers hold the StorageLock. A function
/// that returns false would have had to block, and has left the record true.
namespace yoke::runtime {

/// Expects the execution to be clear for `member`. What is left to do is in the member's lane.
[[nodiscard]] bool make_current(Storage& storage, const scheduler::Region& region, Member& member,
                                Execution& execution);

/// What is left to do is among the execution's prerequisites.
[[nodiscard]] bool make_current_on_host(Storage& storage, const scheduler::Region& region,
                                        Execution& execution);

/// Both block. The first leaves nothing using the buffer, and the bytes current on the host, but
/// for those that the application is writing there. The second does so for all that only `member`
/// holds, and then drops its copy.
void retire_to_host(Storage& storage, const scheduler::Region& region, Execution& execution);
void evict(Storage& storage, Member& member, Execution& execution);

/// How many bytes make_current() would send over a link, counting twice those that cross two.
std::uint64_t bytes_to_move(const Storage& storage, const scheduler::Region& region,
                            Member& member);

}  // namespace yoke::runtime
