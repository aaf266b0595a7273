#pragma once

#include "compiler/rewrite/outline.hpp"
#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {

/// For each function, whether it is one of the `roots` or they call it, directly or not.
std::vector<bool> functions_reached(const Outline& outline, std::vector<FunctionId> roots);

/// Turns each function that the `kernels` do not reach into a prototype. Programs include libraries
/// of which they use little, and every later compilation, on any member, would go through all of
/// it.
void drop_unreached_bodies(const Outline& outline, std::vector<FunctionId> kernels,
                           SourceEdits& edits);

}  // namespace yoke::compiler
