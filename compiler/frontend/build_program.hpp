#pragma once

#include "compiler/client/protocol.hpp"
#include "compiler/frontend/build_options.hpp"

namespace yoke::compiler {

/// Answers a `build` request: resolves, checks and rewrites a program. Generates no code.
Reply build_program(const Request& request);

/// Answers a `compile` request: resolves and checks a unit.
Reply compile_unit(const Request& request);

/// Checks and rewrites a whole program whose source has been resolved.
CompiledProgram build_resolved(const std::string& text, const BuildOptions& options,
                               const std::vector<std::string>& features);

CompiledProgram refusal_of(const InvalidOptions& error);

}  // namespace yoke::compiler
