#pragma once

#include "compiler/frontend/clang_session.hpp"
#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// Describes a resolved source. Function pointers, pipes and device queues are reported as errors
/// in the program's diagnostics.
Outline read_outline(const ParsedProgram& program);

}  // namespace yoke::compiler
