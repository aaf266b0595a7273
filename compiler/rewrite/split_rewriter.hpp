#pragma once

#include <vector>

#include "compiler/rewrite/outline.hpp"
#include "compiler/rewrite/source_edits.hpp"

namespace yoke::compiler {

/// Makes a share answer work-item queries as the whole launch would.
///
///     kernel void k(global int* a) { a[get_group_id(0)] = 1; }
///     kernel void k(global int* a, share s) { a[whole_group_id(0, s)] = 1; }
///
/// Only functions that reach such a query change. Returns the kernels' signatures, with
/// `needs_share_argument` and `rewrite_failure` filled in.
std::vector<KernelSignature> rewrite_for_shares(const Outline& outline, SourceEdits& edits);

}  // namespace yoke::compiler
