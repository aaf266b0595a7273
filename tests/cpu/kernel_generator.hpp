#pragma once

#include "tests/compiler/reference_device.hpp"

namespace yoke::compiler {

/// A body for `kernel_with` that has no races, and a launch that suits
/// it.
struct GeneratedKernel {
    std::string body;
    Launch launch;
    std::size_t out_count = 0;
    /// Some work-items may return ahead of a barrier, which GPUs allow and Oclgrind does not.
    bool skips_barriers = false;
};

GeneratedKernel generate_kernel(std::uint32_t seed);

}  // namespace yoke::compiler
