#pragma once

#include <span>

#include "compiler/frontend/clang_session.hpp"
#include "compiler/rewrite/accesses.hpp"

namespace yoke::compiler {

/// Finds all that `kernel`, or a function that it reaches, may touch through the `pitched`
/// arguments, of which there are at most `max_pitched_arguments`. Pointers are followed through
/// variables, parameters and results. One that has been in memory or in an integer may be any.
PitchedAccesses read_accesses(const ParsedProgram& program, const Outline& outline,
                              FunctionId kernel, std::span<const std::uint32_t> pitched);

}  // namespace yoke::compiler
