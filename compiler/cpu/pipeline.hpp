#pragma once

#include "compiler/client/protocol.hpp"

namespace llvm {
class Module;
}

namespace yoke::compiler {

/// Turns one kernel of Clang's unoptimised `spir64` module into native code, and uses the module
/// up. A kernel that the engine cannot run gives an image with only a log.
NativeImage compile_for_cpu(llvm::Module& module, const std::string& kernel_name,
                            const NativeRequest& request);

}  // namespace yoke::compiler
