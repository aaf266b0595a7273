#pragma once

#include "runtime/core/kernel.hpp"
#include "runtime/core/work.hpp"

namespace yoke::runtime {

/// A valid launch, as captured at enqueue.
struct Launch {
    Ref<KernelCode> code;
    CapturedArguments arguments;
    scheduler::LaunchShape shape;
    /// If not, `shape` has Yoke's choice, which binds only where footprints rest on it.
    bool local_size_was_given = true;

    std::uint64_t work_items() const { return scheduler::volume(shape.global_size); }
};

std::unique_ptr<Work> launch_work(Launch&& launch);

}  // namespace yoke::runtime
