#pragma once

#include "compiler/rewrite/outline.hpp"
#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {

/// Removes what drivers disagree on, for OpenCL C 1.2 or later:
///
/// - A plain `inline` function has no definition to link under C99's rules, and an `extern inline`
///   one has none under GNU's.
/// - A function named like a built-in may clash with it, or be taken for it.
/// - Newer versions of Clang refuse a call written as `(f)(x)`.
/// - PoCL's built-ins are macros, which would rename a kernel called `dot`.
void make_portable(const Outline& outline, SourceEdits& edits);

}  // namespace yoke::compiler
