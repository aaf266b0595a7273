#pragma once

#include "runtime/core/kernel.hpp"
#include "runtime/core/variants/operation_call.hpp"
#include "runtime/core/work.hpp"

namespace yoke::runtime {

class Partitioner;

/// A valid launch, as captured at enqueue.
struct Launch {
    Ref<KernelCode> code;
    CapturedArguments arguments;
    scheduler::LaunchShape shape;
    /// The program gave none and the kernel cannot tell, so the member need not keep to `shape`'s.
    bool any_local_size_will_do = false;
    /// For an operation, whose tiles are work-groups of one item.
    Ref<const OperationCall> call;
    Ref<Partitioner> partitioner;  ///< Null unless the call has a partition.

    std::uint64_t work_items() const {
        return call ? call->work : scheduler::volume(shape.global_size);
    }
};

std::unique_ptr<Work> launch_work(Launch&& launch);

}  // namespace yoke::runtime
