#pragma once

#include <span>

#include "compiler/rewrite/outline.hpp"

namespace yoke::compiler {

/// Fills in what the CPU engine must know of each kernel before it has generated any code.
/// `kernels` are in the order of `outline.kernels`.
void note_engine_needs(const Outline& outline, std::span<KernelSignature> kernels);

}  // namespace yoke::compiler
