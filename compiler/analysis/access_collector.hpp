#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/summary/access_model.hpp"
#include "compiler/summary/kernel_summary.hpp"

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace yoke::compiler {

class Translator;

/// Something that could see another work-group's progress, and so wait for it if it is repeated.
struct Poll {
    const llvm::Instruction* instruction = nullptr;
    std::string name;
    /// An atomic that every iteration repeats on one address, whatever the data.
    bool is_insistent = false;
};

struct CollectedAccesses {
    /// Their nodes and loops are those of the translator's graph.
    std::vector<Access> accesses;
    /// The first thing found that no split could preserve, with its line.
    std::string whole_reason;
    bool prints = false;
    std::vector<StoredType> stored_types;
    std::set<std::uint32_t> written_arguments;
    std::vector<Poll> polls;
};

/// ` (line 12)`, or nothing if that is not known.
std::string line_of(const llvm::Instruction& instruction);

/// Everything that a flattened kernel may do to its buffers.
CollectedAccesses collect_accesses(const llvm::Function& kernel, Translator& translator);

}  // namespace yoke::compiler
