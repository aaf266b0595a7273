#pragma once

#include "runtime/api/enqueue.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/variants/tiled_operation.hpp"

namespace yoke::runtime::api {

/// Checks and captures a call that has tiles. It waits for the build of the member that would run
/// it whole, and of those in its partition.
Launch checked_operation_call(const EnqueueCall& enqueue, const TiledOperation& operation,
                              const cl_call_yoke& call);

/// A list that the caller gave, of at most `limit` entries.
template <class T>
std::span<const T> checked_list(const T* entries, std::size_t count, std::size_t limit) {
    require(count <= limit, CL_INVALID_VALUE, "a list is longer than cl_yoke_variants allows");
    require(entries || count == 0, CL_INVALID_VALUE, "a list is null");
    return {entries, count};
}

}  // namespace yoke::runtime::api
