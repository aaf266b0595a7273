#pragma once

#include <string>
#include <vector>

#include "compiler/summary/access_model.hpp"

namespace llvm {
class Function;
}

namespace yoke::compiler {

class Translator;

struct CollectedAccesses {
    /// Their nodes and loops are those of the translator's graph.
    std::vector<Access> accesses;
    /// The first thing found that no split could preserve, with its line.
    std::string whole_reason;
};

/// Everything that a flattened kernel may do to its buffers.
CollectedAccesses collect_accesses(const llvm::Function& kernel, Translator& translator);

}  // namespace yoke::compiler
