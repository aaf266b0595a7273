#pragma once

#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// Answers a `build` request: resolves, checks and rewrites a program. Generates no code.
Reply build_program(const Request& request);

}  // namespace yoke::compiler
