#pragma once

#include <string>

#include "compiler/cpu/pass_context.hpp"

namespace llvm {
class Module;
}

namespace yoke::compiler {

/// Gives a body to every OpenCL built-in that Clang's SPIR module calls, work-item queries
/// included, in terms of the calls that PassContext allows. The bodies are for the caller to
/// inline. Returns what could not be provided, for the build log, or nothing.
std::string lower_builtins(llvm::Module& module, PassContext& context);

}  // namespace yoke::compiler
