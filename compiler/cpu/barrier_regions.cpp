#include "compiler/cpu/barrier_regions.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "compiler/cpu/memory_effects.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;
using BlockSet = DenseSet<const BasicBlock*>;

void add_start(Regions& regions, BasicBlock* start) {
    regions.index_of_start[start] = regions.starts.size();
    regions.starts.push_back(start);
}

BasicBlock* split_before(Instruction* instruction) {
    return instruction->getParent()->splitBasicBlock(instruction, "resume");
}

/// Gives each loop one latch, where packets that took different paths through it meet.
void simplify_loops(Function& function) {
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (Loop* loop : std::vector(loops.begin(), loops.end())) {
        simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
    }
}

/// Blocks in an order in which each loop is contiguous and only its back edge goes backwards.
std::vector<BasicBlock*> program_order(Function& function, const LoopInfo& loops) {
    const ReversePostOrderTraversal<Function*> traversal(&function);
    std::vector<BasicBlock*> blocks(traversal.begin(), traversal.end());
    DenseMap<const BasicBlock*, std::vector<unsigned>> keys;
    for (unsigned position = 0; position < blocks.size(); ++position) {
        const Loop* loop = loops.getLoopFor(blocks[position]);
        if (loops.isLoopHeader(blocks[position])) loop = loop->getParentLoop();
        std::vector<unsigned> key = loop ? keys.lookup(loop->getHeader()) : std::vector<unsigned>{};
        key.push_back(position);
        keys[blocks[position]] = std::move(key);
    }
    sort(blocks,
         [&](const BasicBlock* left, const BasicBlock* right) { return keys[left] < keys[right]; });
    return blocks;
}

/// A warp's hindmost work-items run first. The cut at each latch keeps those that skipped an access
/// from starting the next iteration ahead of the rest.
void cut_for_lockstep(Function& function, Regions& regions) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    SetVector<Instruction*> places;
    DenseSet<const Loop*> cut_loops;
    for (BasicBlock* block : program_order(function, loops)) {
        const Loop* loop = loops.getLoopFor(block);
        for (Instruction& instruction : *block) {
            if (!instruction.isVolatile() && !instruction.isAtomic()) continue;
            places.insert(&instruction);
            for (const Loop* outer = loop; outer; outer = outer->getParentLoop())
                cut_loops.insert(outer);
        }
        if (cut_loops.contains(loop) && loop->isLoopLatch(block))
            places.insert(block->getTerminator());
    }
    for (Instruction* place : places) add_start(regions, split_before(place));
    regions.warp_starts = regions.starts.size();
}

/// Finds what may differ between packets, and whether they keep in step all the same.
class Uniformity {
public:
    Uniformity(Function& function, Regions& regions, const PassContext& context)
        : regions_(regions), context_(context), post_dominators_(function) {
        std::vector<const BasicBlock*> pending(regions.starts.begin(), regions.starts.end());
        while (!pending.empty()) {
            const BasicBlock* block = pending.back();
            pending.pop_back();
            if (reaches_barrier_.insert(block).second) append_range(pending, predecessors(block));
        }
    }

    /// The branch that takes packets to different barriers. Null if there is none.
    const Instruction* analyse() {
        for (BasicBlock* start : regions_.starts) mark_sources(regions_.blocks_from(start));
        while (!pending_.empty()) {
            const Instruction* instruction = pending_.pop_back_val();
            for (const User* user : instruction->users()) mark(*cast<Instruction>(user));
            if (instruction->isTerminator() && !diverge_at(*instruction->getParent()))
                return instruction;
        }
        return nullptr;
    }

    /// Whether every packet that has not finished runs the block equally often.
    bool is_common(const BasicBlock* block) const { return !divergent_.contains(block); }

    bool chooses_barriers(const BasicBlock& block) const {
        return succ_size(&block) > 1 && is_common(&block) &&
               regions_.is_uniform(*block.getTerminator()) &&
               !explore(successors(&block), meeting_of(block)).barriers.empty();
    }

private:
    struct Reach {
        BlockSet blocks;
        BlockSet barriers;
    };

    void mark(const Instruction& instruction) {
        if (regions_.varying.insert(&instruction).second) pending_.push_back(&instruction);
    }

    void mark_sources(const std::vector<BasicBlock*>& blocks) {
        Objects written;
        for (const BasicBlock* block : blocks) {
            for (const Instruction& instruction : *block)
                written.add(effects_of(instruction).writes);
        }
        for (const BasicBlock* block : blocks) {
            for (const Instruction& instruction : *block) {
                if (is_source(instruction, written)) mark(instruction);
            }
        }
    }

    bool is_source(const Instruction& instruction, const Objects& written) const {
        if (calls(instruction, local_id_name) || instruction.mayWriteToMemory()) return true;
        if (any_of(instruction.operands(),
                   [](const Value* operand) { return isa<AllocaInst>(operand); }))
            return true;
        // Packets run one after another, so a later one would see what an earlier one stored.
        const Objects read = effects_of(instruction).reads;
        return read.has_private() || read.overlaps(written, context_);
    }

    const BasicBlock* meeting_of(const BasicBlock& block) const {
        const auto* parent = post_dominators_.getNode(&block)->getIDom();
        return parent ? parent->getBlock() : nullptr;
    }

    Reach explore(const auto& first, const BasicBlock* last) const {
        Reach reach;
        for (SmallVector<const BasicBlock*> pending(first.begin(), first.end());
             !pending.empty();) {
            const BasicBlock* block = pending.pop_back_val();
            if (block == last) continue;
            if (regions_.is_start(block)) {
                reach.barriers.insert(block);
            } else if (reach.blocks.insert(block).second) {
                append_range(pending, successors(block));
            }
        }
        return reach;
    }

    /// False if the packets that part here may then wait at different barriers.
    bool diverge_at(const BasicBlock& block) {
        if (!is_common(&block)) return true;
        SmallPtrSet<const BasicBlock*, 4> onward, finishing;
        for (const BasicBlock* next : successors(&block)) {
            (reaches_barrier_.contains(next) ? onward : finishing).insert(next);
        }
        const bool is_early_return = onward.size() == 1;
        Reach reach = is_early_return ? explore(finishing, nullptr)
                                      : explore(successors(&block), meeting_of(block));
        regions_.finish_apart |= is_early_return || !reach.barriers.empty();
        if (!reach.barriers.empty()) {
            reach = explore(successors(&block), nullptr);
            if (reach.barriers.size() > 1) return false;
        } else if (const BasicBlock* meeting = meeting_of(block); meeting && !is_early_return) {
            for (const PHINode& phi : meeting->phis()) mark(phi);
        }
        for (const BasicBlock* inner : reach.blocks) {
            if (!divergent_.insert(inner).second) continue;
            for (const Instruction& instruction : *inner) {
                if (isa<PHINode>(instruction) || instruction.mayReadFromMemory()) mark(instruction);
            }
        }
        return true;
    }

    Regions& regions_;
    const PassContext& context_;
    PostDominatorTree post_dominators_;
    BlockSet reaches_barrier_;
    BlockSet divergent_;  ///< Blocks between a varying branch and where its paths meet.
    SmallVector<const Instruction*> pending_;
};

/// Cuts before and after each branch that chooses between barriers, and wherever regions would
/// otherwise share a block. A cut is harmless anywhere that all packets pass.
void cut_group_control(Function& function, Regions& regions, const Uniformity& uniformity) {
    const ReversePostOrderTraversal<Function*> traversal(&function);
    SetVector<Instruction*> places;
    const auto cut_at_top = [&](BasicBlock* block) {
        if (uniformity.is_common(block) && !regions.is_start(block))
            places.insert(block->getFirstNonPHI());
    };
    for (BasicBlock* block : traversal) {
        if (!uniformity.chooses_barriers(*block)) continue;
        places.insert(block->getTerminator());
        for_each(successors(block), cut_at_top);
    }
    BlockSet divergent;
    for (BasicBlock* block : traversal) {
        if (!uniformity.is_common(block)) divergent.insert(block);
    }
    const auto cut_before = [&](Instruction* place) {
        const bool is_start =
            regions.is_start(place->getParent()) && place->getPrevNode() == nullptr;
        if (!is_start) add_start(regions, split_before(place));
    };
    for_each(places, cut_before);

    DenseMap<const BasicBlock*, const BasicBlock*> owners;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        const auto is_elsewhere = [&](const BasicBlock* before) {
            return owners.count(before) > 0 && owners[before] != owners[block];
        };
        for (const BasicBlock* before : predecessors(block)) {
            if (const BasicBlock* owner = owners.lookup(before)) owners[block] = owner;
        }
        if (regions.is_start(block)) {
            owners[block] = block;
        } else if (!divergent.contains(block) && any_of(predecessors(block), is_elsewhere)) {
            add_start(regions, split_before(block->getFirstNonPHI()));
            owners[regions.starts.back()] = regions.starts.back();
        }
    }
}

void find_step(Function& function, Regions& regions, PassContext& context) {
    Uniformity uniformity(function, regions, context);
    if (const Instruction* branch = uniformity.analyse()) {
        context.remarks.push_back({"uniform-control", false,
                                   "work-items may part here and wait at different barriers",
                                   line_of(*branch)});
        return;
    }
    regions.in_step = true;
    cut_group_control(function, regions, uniformity);
    context.remarks.push_back({"uniform-control", true,
                               "the group keeps one copy of its control flow and uniform values"});
}

}  // namespace

std::vector<BasicBlock*> Regions::blocks_from(ArrayRef<BasicBlock*> first) const {
    SetVector<BasicBlock*> blocks(first.begin(), first.end());
    for (std::size_t done = 0; done < blocks.size(); ++done) {
        for (BasicBlock* next : successors(blocks[done])) {
            if (!is_start(next)) blocks.insert(next);
        }
    }
    return blocks.takeVector();
}

Regions cut_into_regions(Function& function, bool emulate_lockstep, PassContext& context) {
    Regions regions;
    BasicBlock* first = split_before(function.getEntryBlock().getTerminator());
    simplify_loops(function);
    if (emulate_lockstep) cut_for_lockstep(function, regions);
    add_start(regions, first);
    for (CallInst* barrier : calls_of(function, barrier_name)) {
        add_start(regions, split_before(barrier));
        barrier->eraseFromParent();
    }
    if (regions.starts.size() == 1) {
        regions.in_step = true;
    } else if (regions.warp_starts == 0 && context.is_enabled("uniform-control")) {
        find_step(function, regions, context);
    }
    return regions;
}

}  // namespace yoke::compiler
