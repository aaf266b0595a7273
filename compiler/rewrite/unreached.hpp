#pragma once

#include "compiler/rewrite/outline.hpp"
#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {

/// Turns each function that no kernel reaches into a prototype. Programs include libraries of which
/// they use little, and every later compilation, on any member, would go through all of it.
void drop_unreached_bodies(const Outline& outline, SourceEdits& edits);

}  // namespace yoke::compiler
