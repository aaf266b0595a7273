#pragma once

#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// Answers a `window` request. A source that it gives has been checked to compile.
Reply window_kernel(const Request& request);

}  // namespace yoke::compiler
