#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/cpu/kernel_ir.hpp"

namespace yoke::compiler {

/// A kernel, cut at the places where a packet stops and the next one runs.
struct Regions {
    /// Where packets resume. Each is entered by one unconditional branch and has no phi.
    std::vector<llvm::BasicBlock*> starts;
    llvm::DenseMap<const llvm::BasicBlock*, unsigned> index_of_start;
    /// So many of the first starts wait only for their warp. They are in program order, and the
    /// kernel's own start comes next.
    unsigned warp_starts = 0;

    /// All packets that have not finished always stop at the same start.
    bool in_step = false;
    /// Some may finish while others go on.
    bool finish_apart = false;
    /// When in step: the values and branches that may differ between packets.
    llvm::DenseSet<const llvm::Value*> varying;

    bool is_start(const llvm::BasicBlock* block) const { return index_of_start.count(block) > 0; }
    bool is_uniform(const llvm::Value& value) const { return in_step && !varying.contains(&value); }

    /// The blocks that run from any of `first` until the next start.
    std::vector<llvm::BasicBlock*> blocks_from(llvm::ArrayRef<llvm::BasicBlock*> first) const;
};

/// Replaces a group function's barriers by cuts. In step, it also cuts around the branches that
/// lead to different barriers, so that the group takes them once. With `emulate_lockstep` it cuts
/// before each volatile or atomic access instead.
Regions cut_into_regions(llvm::Function& function, bool emulate_lockstep, PassContext& context);

}  // namespace yoke::compiler
