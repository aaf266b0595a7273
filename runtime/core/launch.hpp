#pragma once

#include "runtime/core/kernel.hpp"
#include "runtime/core/work.hpp"

namespace yoke::runtime {

/// A valid launch, as captured at enqueue.
struct Launch {
    Ref<KernelCode> code;
    CapturedArguments arguments;
    scheduler::LaunchShape shape;
    /// The program gave none and the kernel cannot tell, so the member need not keep to `shape`'s.
    bool any_local_size_will_do = false;

    std::uint64_t work_items() const { return scheduler::volume(shape.global_size); }
};

std::unique_ptr<Work> launch_work(Launch&& launch);

}  // namespace yoke::runtime
