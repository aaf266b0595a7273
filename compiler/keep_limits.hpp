#pragma once

#include "compiler/client/limits.hpp"

namespace yoke::compiler {

/// From now on, this process ends at either limit, and says which. `stack_bytes` are not counted.
void keep_limits(const CompileLimits& limits, std::uint64_t stack_bytes);

}  // namespace yoke::compiler
