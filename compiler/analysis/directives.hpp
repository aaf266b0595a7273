#pragma once

#include <string>
#include <vector>

#include "compiler/summary/access_model.hpp"

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace yoke::compiler {

class IndexLoads;
class Translator;

/// Whether it is a call that the front end put in a directive's place:
/// `__yoke_reads` or `__yoke_writes(uint argument, ulong element_bytes, long first, long end)`.
bool is_directive_marker(const llvm::Instruction& instruction);

struct StatedRanges {
    /// Each as a loop that goes over the range's elements.
    std::vector<Access> ranges;
    /// Why some directives are left out.
    std::vector<std::string> ignored;
};

/// A range that cannot be followed takes with it the others of its kind for that argument, since
/// only their union is a bound.
StatedRanges stated_ranges_of(const llvm::Function& kernel, Translator& translator,
                              IndexLoads& loads);

}  // namespace yoke::compiler
