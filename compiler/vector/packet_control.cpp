// Lanes run together, on a copy of the kernel's own branches, until a branch parts them. They are
// then parked at its targets, and a walk visits the blocks in order, running each for the lanes
// parked there, if any, until all have reached the block where the paths join.

#include <map>

#include "compiler/vector/packet_memory.hpp"

namespace yoke::compiler::packets {
namespace {

using namespace llvm;

/// One pass over a divergent region, or over one iteration of a divergent loop.
struct Walk {
    Walk* outer = nullptr;
    BlockSet blocks;
    BasicBlock* join = nullptr;    ///< Of a region.
    BasicBlock* header = nullptr;  ///< Of a loop.
    /// In the output: for a region, the walk's code; for a loop, its version for full packets.
    BasicBlock* code = nullptr;
    bool is_usually_full = false;
    /// The output's blocks that set the walk up, and the position of the first block still to run.
    std::vector<std::pair<BasicBlock*, unsigned>> starts;
    /// The masks of parked lanes, by the position of their block.
    std::map<unsigned, AllocaInst*> parked;
};

/// The blocks that lanes run together from `head`.
struct Stretch {
    BasicBlock* head;
    Mask mask;
    Walk* walk;
    BasicBlock* end;  ///< In the output: where to go once the lanes are parked.
    std::map<unsigned, BasicBlock*> copies{};
    std::map<BasicBlock*, Walk> detours{};  ///< By their join.
};

class ControlWriter {
public:
    ControlWriter(const Shapes& shapes, const PassContext& context, Function& output)
        : values_(shapes, context, output),
          b_(values_.builder),
          shapes_(shapes),
          graph_(shapes.graph),
          size_(graph_.function.getInstructionCount()) {}

    std::string write() {
        write_stretch(graph_.order().front(), {}, nullptr);
        b_.CreateUnreachable();
        return failure_;
    }

private:
    bool wants_full_version() const {
        constexpr unsigned max_copied = 4000;
        return values_.context.is_enabled("group-guards") &&
               written_ < std::min(4 * size_ + 200, max_copied);
    }

    bool covers(const Stretch& stretch, BasicBlock* block) const {
        const Walk* walk = stretch.walk;
        return !walk || (walk->blocks.contains(block) && block != walk->header &&
                         graph_.dominators.dominates(stretch.head, block));
    }

    BasicBlock* copy_of(Stretch& stretch, BasicBlock* block) {
        BasicBlock*& copy = stretch.copies[graph_.position(block)];
        if (!copy) copy = values_.new_block("block");
        return copy;
    }

    void write_stretch(BasicBlock* head, Mask mask, Walk* walk) {
        Stretch stretch{head, mask, walk, values_.new_block("parked")};
        b_.CreateBr(copy_of(stretch, head));
        // Writing a block adds only later ones, which the iteration then reaches.
        for (const auto& [position, copy] : stretch.copies) {
            BasicBlock* block = graph_.order()[position];
            if (const auto detour = stretch.detours.find(block); detour != stretch.detours.end()) {
                b_.SetInsertPoint(detour->second.code);
                write_walk(detour->second);
                b_.CreateBr(copy);
            }
            b_.SetInsertPoint(copy);
            if (failure_.empty()) write_block(stretch, block);
        }
        b_.SetInsertPoint(stretch.end);
    }

    void write_block(Stretch& stretch, BasicBlock* block) {
        written_ += block->size();
        if (written_ > 8 * size_ + 2000) failure_ = "its branches are too entangled";
        if (has_barrier(block) && !barrier_blocks_.insert(block).second) {
            failure_ = "a barrier is reached by both uniform and divergent paths";
        }
        values_.receive_phis(block);
        const Sequence together = lane_by_lane_part(*block, shapes_, values_.context);
        for (Instruction& instruction : *block) {
            if (isa<PHINode>(instruction) || instruction.isTerminator()) continue;
            if (!together.contains(&instruction))
                write_instruction(values_, instruction, stretch.mask);
        }
        if (!together.empty()) write_lane_by_lane(values_, together, stretch.mask);
        auto* branch = dyn_cast<BranchInst>(block->getTerminator());
        if (!branch) {
            b_.CreateRetVoid();
        } else if (branch->isUnconditional() ||
                   branch->getSuccessor(0) == branch->getSuccessor(1)) {
            follow(stretch, block, branch->getSuccessor(0));
        } else if (shapes_.runs_once(*branch)) {
            follow_either(stretch, *branch, values_.base(branch->getCondition()));
        } else {
            write_fork(stretch, *branch);
        }
    }

    /// Takes all the stretch's lanes along an edge.
    void follow(Stretch& stretch, BasicBlock* from, BasicBlock* to) {
        const Loop* loop = graph_.loops.getLoopFor(to);
        const Walk* walk = stretch.walk;
        if (loop && !loop->contains(from) && shapes_.is_divergent(loop)) {
            BasicBlock* join = to;
            while (loop->contains(join)) join = graph_.next_meeting(join);
            part(stretch, from, join, [&](Walk* outer) { write_loop(*loop, stretch.mask, outer); });
        } else if (covers(stretch, to)) {
            values_.pass_phis(from, to, nullptr);
            b_.CreateBr(copy_of(stretch, to));
        } else if (to == walk->header && walk->code && stretch.mask.is_full()) {
            values_.pass_phis(from, to, nullptr);
            b_.CreateBr(walk->code);
        } else {
            park(stretch.walk, from, to, values_.lanes_of(stretch.mask));
            b_.CreateBr(stretch.end);
        }
    }

    void follow_either(Stretch& stretch, BranchInst& branch, Value* condition) {
        BranchInst* copy =
            b_.CreateCondBr(condition, values_.new_block("yes"), values_.new_block("no"));
        for (const unsigned side : {0, 1}) {
            b_.SetInsertPoint(copy->getSuccessor(side));
            follow(stretch, branch.getParent(), branch.getSuccessor(side));
        }
    }

    void write_fork(Stretch& stretch, BranchInst& branch) {
        BasicBlock *block = branch.getParent(), *join = graph_.next_meeting(block);
        // Packets that took different versions of a barrier would not wait for each other.
        const bool tests_agreement = stretch.mask.is_full() && wants_full_version() &&
                                     (stretch.walk || none_of(between(block, join), has_barrier));
        if (tests_agreement) follow_if_agreed(stretch, branch);
        const bool is_usually_full = values_.context.is_enabled("group-guards") &&
                                     !tests_agreement &&
                                     (stretch.mask.is_full() || stretch.mask.is_usually_full);
        part(stretch, block, join, [&](Walk* walk) {
            walk->is_usually_full |= is_usually_full;
            Value* condition = tests_agreement ? when_mixed(branch.getCondition()) : nullptr;
            if (!condition) condition = values_.wide(branch.getCondition());
            // Unlike `and`, this hides the poison in inactive lanes.
            const auto within = [&](Value* lanes) {
                return stretch.mask.is_full() ? lanes
                                              : b_.CreateLogicalAnd(stretch.mask.lanes, lanes);
            };
            park(walk, block, branch.getSuccessor(0), within(condition));
            park(walk, block, branch.getSuccessor(1), within(b_.CreateNot(condition)));
        });
    }

    /// A comparison of the local id with a constant is mixed only in the packet that holds that id,
    /// so its lanes are known. Null for any other condition.
    Constant* when_mixed(Value* condition) {
        auto* test = dyn_cast<ICmpInst>(condition);
        const auto* bound = test ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
        if (!bound || bound->getBitWidth() < 32) return nullptr;
        Value* id = test->getOperand(0);
        if (auto* narrowed = dyn_cast<TruncInst>(id)) id = narrowed->getOperand(0);
        if (!is_query(id, local_id_name, shapes_.packet.axis)) return nullptr;
        const APInt first = bound->getValue() - bound->getValue().urem(values_.lane_count);
        SmallVector<Constant*> lanes;
        for (unsigned lane = 0; lane < values_.lane_count; ++lane) {
            lanes.push_back(b_.getInt1(
                ICmpInst::compare(first + lane, bound->getValue(), test->getPredicate())));
        }
        return ConstantVector::get(lanes);
    }

    /// Keeps a full packet together if its lanes agree. Goes on writing for the case that they
    /// don't.
    void follow_if_agreed(Stretch& stretch, BranchInst& branch) {
        const auto follow_if = [&](Value* agreed, MDNode* weights, function_ref<void()> go) {
            BranchInst* test = b_.CreateCondBr(agreed, values_.new_block("agreed"),
                                               values_.new_block("mixed"), weights);
            b_.SetInsertPoint(test->getSuccessor(0));
            go();
            b_.SetInsertPoint(test->getSuccessor(1));
        };
        if (const auto guess = values_.progression(branch.getCondition())) {
            return follow_if(guess->holds, values_.usually_true(),
                             [&] { follow_either(stretch, branch, guess->base); });
        }
        Value* condition = values_.wide(branch.getCondition());
        BasicBlock* block = branch.getParent();
        follow_if(values_.all(condition), nullptr,
                  [&] { follow(stretch, block, branch.getSuccessor(0)); });
        follow_if(b_.CreateNot(values_.any(condition)), nullptr,
                  [&] { follow(stretch, block, branch.getSuccessor(1)); });
    }

    static BlockSet between(BasicBlock* from, BasicBlock* join) {
        return reached(to_vector(successors(from)),
                       [&](BasicBlock* block) { return block == join; });
    }

    /// Lets the lanes part after `from`. If they all meet again within the stretch, it goes on
    /// there with the mask it had.
    void part(Stretch& stretch, BasicBlock* from, BasicBlock* join,
              function_ref<void(Walk*)> park_lanes) {
        const BlockSet region = between(from, join);
        const auto is_covered = [&](BasicBlock* block) { return covers(stretch, block); };
        if (!is_covered(join) || !all_of(region, is_covered)) {
            park_lanes(stretch.walk);
            b_.CreateBr(stretch.end);
            return;
        }
        Walk& detour = stretch.detours[join];
        if (!detour.code) {
            detour.outer = stretch.walk;
            detour.join = join;
            detour.code = values_.new_block("walk");
            copy_of(stretch, join);
        }
        detour.blocks.insert(region.begin(), region.end());
        start(detour, graph_.position(from) + 1);
        park_lanes(&detour);
        b_.CreateBr(detour.code);
    }

    void start(Walk& walk, unsigned position) {
        BasicBlock* block = values_.new_block("start");
        b_.CreateBr(block);
        b_.SetInsertPoint(block);
        walk.starts.emplace_back(block, position);
    }

    AllocaInst* parked_at(Walk& walk, BasicBlock* block) {
        AllocaInst*& slot = walk.parked[graph_.position(block)];
        if (!slot) slot = values_.new_slot(values_.wide_type(b_.getInt1Ty()));
        return slot;
    }

    Value* read(AllocaInst* slot) { return b_.CreateLoad(slot->getAllocatedType(), slot); }

    void park(Walk* walk, BasicBlock* from, BasicBlock* to, Value* lanes) {
        while (to != walk->join && !walk->blocks.contains(to)) walk = walk->outer;
        // Lanes that have left a loop took their values with them, so its phis need no blending.
        values_.pass_phis(from, to, to == walk->header ? nullptr : lanes);
        if (to == walk->join) return;
        AllocaInst* slot = parked_at(*walk, to);
        b_.CreateStore(b_.CreateOr(read(slot), lanes), slot);
    }

    void write_walk(Walk& walk) {
        for (const auto& [position, slot] : walk.parked) {
            BasicBlock* block = graph_.order()[position];
            if (block == walk.header) continue;
            Value* lanes = read(slot);
            BranchInst* test = b_.CreateCondBr(values_.any(lanes), values_.new_block("active"),
                                               values_.new_block("next"));
            b_.SetInsertPoint(test->getSuccessor(0));
            write_stretch(block, {lanes, walk.is_usually_full}, &walk);
            b_.CreateBr(test->getSuccessor(1));
            b_.SetInsertPoint(test->getSuccessor(1));
        }
        for (const auto& [block, position] : walk.starts) set_up(walk, block, position);
    }

    void set_up(const Walk& walk, BasicBlock* start, unsigned first_position) {
        IRBuilder<> at(start, start->begin());
        for (const auto& [position, slot] : walk.parked) {
            at.CreateStore(Constant::getNullValue(slot->getAllocatedType()), slot);
            BasicBlock* block = graph_.order()[position];
            if (block != walk.header) values_.forget_passed(block, at);
        }
        if (walk.join) values_.forget_passed(walk.join, at);
        for (BasicBlock* block : drop_begin(graph_.order(), first_position)) {
            if (walk.blocks.contains(block)) values_.forget_defined(block, at);
        }
    }

    /// Runs a divergent loop until every lane is parked at an exit: unmasked while the packet is
    /// full, then masked.
    void write_loop(const Loop& loop, Mask mask, Walk* outer) {
        values_.pass_phis(loop.getLoopPreheader(), loop.getHeader(), nullptr);
        AllocaInst* active = values_.new_slot(values_.wide_type(b_.getInt1Ty()));
        BasicBlock *masked = values_.new_block("loop"), *done = values_.new_block("loop_done");
        const auto go_on = [&](Value* lanes) {
            b_.CreateStore(lanes, active);
            b_.CreateCondBr(values_.any(lanes), masked, done);
        };
        bool is_usually_full = mask.is_full() || mask.is_usually_full;
        if (mask.is_full() && wants_full_version() && none_of(loop.blocks(), has_barrier)) {
            BasicBlock *full = values_.new_block("full_loop"), *thinned = values_.new_block("thin");
            b_.CreateBr(full);
            b_.SetInsertPoint(full);
            Value* staying = write_iteration(loop, {}, outer, full);
            b_.CreateCondBr(values_.all(staying), full, thinned);
            b_.SetInsertPoint(thinned);
            go_on(staying);
            is_usually_full = false;
        } else {
            go_on(values_.lanes_of(mask));
        }
        is_usually_full &= values_.context.is_enabled("group-guards");
        b_.SetInsertPoint(masked);
        go_on(write_iteration(loop, {read(active), is_usually_full}, outer, nullptr));
        b_.SetInsertPoint(done);
    }

    /// Returns the lanes that stay in the loop.
    Value* write_iteration(const Loop& loop, Mask mask, Walk* outer, BasicBlock* full_version) {
        Walk walk;
        walk.outer = outer;
        walk.blocks.insert(loop.block_begin(), loop.block_end());
        walk.header = loop.getHeader();
        walk.code = full_version;
        walk.is_usually_full = mask.is_usually_full;
        AllocaInst* staying = parked_at(walk, walk.header);
        start(walk, graph_.position(walk.header));
        write_stretch(walk.header, mask, &walk);
        write_walk(walk);
        return read(staying);
    }

    PacketValues values_;
    IRBuilder<>& b_;
    const Shapes& shapes_;
    const KernelGraph& graph_;
    const unsigned size_;
    unsigned written_ = 0;
    BlockSet barrier_blocks_;
    std::string failure_;
};

}  // namespace

std::string write_packet(const Shapes& shapes, const PassContext& context, Function& output) {
    return ControlWriter(shapes, context, output).write();
}

}  // namespace yoke::compiler::packets
