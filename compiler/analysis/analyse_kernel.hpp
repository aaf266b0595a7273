#pragma once

#include <string>

#include "compiler/summary/kernel_summary.hpp"

namespace llvm {
class Module;
}

namespace yoke::compiler {

/// Summarises one kernel, and changes `module` on the way.
///
/// Expects Clang's IR for `spir64` before any LLVM pass has run (`-O2 -disable-llvm-passes`), with
/// `-fwrapv -fno-strict-aliasing -fgnu89-inline` and line tables.
KernelSummary analyse_kernel(llvm::Module& module, const std::string& kernel_name);

}  // namespace yoke::compiler
