#pragma once

#include "compiler/client/protocol.hpp"
#include "compiler/frontend/build_options.hpp"

namespace yoke::compiler {

/// Answers a `build` request: resolves, checks and rewrites a program. Generates no code.
Reply build_program(const Request& request);

/// Answers a `compile` request: resolves and checks a unit.
Reply compile_unit(const Request& request);

/// Checks and rewrites a whole program whose source has been resolved. The request gives the
/// features and the directives.
CompiledProgram build_resolved(std::string text, const BuildOptions& options,
                               const Request& request);

CompiledProgram refusal_of(const InvalidOptions& error);

}  // namespace yoke::compiler
