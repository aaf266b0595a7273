#pragma once

namespace llvm {
class Function;
}

namespace yoke::compiler {

class Translator;

/// Whether a flattened kernel seems to pass data between work-items through local memory with no
/// barrier: it has a volatile local access, or a store that can reach a load of another work-item's
/// element. Such a kernel is undefined in OpenCL, so this recognises a habit and proves nothing.
bool needs_lockstep(const llvm::Function& kernel, Translator& translator);

}  // namespace yoke::compiler
