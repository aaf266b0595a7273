#pragma once

#include <span>

#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// Fills in what must be known of each kernel before any code is generated for it.
/// `kernels` are in the order of `outline.kernels`.
void note_engine_needs(const Outline& outline, std::span<KernelSignature> kernels);

}  // namespace yoke::compiler
