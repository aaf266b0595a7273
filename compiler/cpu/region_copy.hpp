#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/cpu/carried_values.hpp"

namespace yoke::compiler {

/// In the place of a start's index.
constexpr unsigned finished = ~0U;

/// A copy of the blocks that run from some starts, for one packet. It restores the carried values
/// on the way in and saves them on the way out. Its exits have no terminator yet.
class RegionCopy {
public:
    struct Exit {
        llvm::BasicBlock* block;
        unsigned next;
    };

    /// `head` runs once, before any packet.
    RegionCopy(const Regions& regions, const CarriedValues& carried,
               llvm::ArrayRef<llvm::BasicBlock*> starts, llvm::BasicBlock* head);

    /// Whether running it for one packet is as good as for all.
    bool is_uniform() const;

    /// The hint that says how many work-items have anything to do here, if there is one.
    llvm::CallInst* active_hint() const;

    std::vector<llvm::BasicBlock*> blocks;
    std::vector<llvm::BasicBlock*> entries;  ///< For each start.
    std::vector<Exit> exits;

private:
    using Restored = llvm::DenseMap<const llvm::Value*, llvm::Value*>;

    bool has_effect(const llvm::Instruction& instruction) const;
    void link(llvm::BasicBlock& original);
    static llvm::Value* element_of(llvm::AllocaInst* slot, llvm::IRBuilder<>& builder);
    void save(const Exit& exit);
    void add_entry(llvm::BasicBlock& start);

    /// Uses of the original and of its copy, in this region.
    llvm::SmallVector<llvm::Use*> uses_of(llvm::Instruction& value) const;
    bool is_needed(llvm::Instruction& value) const;
    llvm::Value* restore(llvm::Value* value, Restored& restored, llvm::IRBuilder<>& builder);

    /// Gives each use whichever of the restored value and the copy reaches it.
    void connect(llvm::Instruction& value);
    void drop_idle_saves();

    const Regions& regions_;
    const CarriedValues& carried_;
    llvm::Function& function_;
    llvm::BasicBlock* head_;
    llvm::ValueToValueMapTy copies_;
    llvm::DenseSet<const llvm::BasicBlock*> members_;  ///< The copied blocks.
    bool is_divergent_ = false;
    std::vector<Restored> restored_;  ///< For each entry.
    llvm::DenseMap<const llvm::Value*, const llvm::AllocaInst*> sources_;
    llvm::DenseSet<const llvm::Instruction*> group_saves_;
    llvm::DenseSet<const llvm::Value*> uniform_hints_;
    std::vector<std::pair<llvm::StoreInst*, const llvm::AllocaInst*>> packet_saves_;
};

}  // namespace yoke::compiler
