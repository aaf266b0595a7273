#include "compiler/cpu/coalesce_work_items.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>
#include <set>

#include "compiler/cpu/idle_work_items.hpp"
#include "compiler/cpu/memory_effects.hpp"
#include "compiler/cpu/region_copy.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

constexpr unsigned warp_size = 32;

BasicBlock* new_block(Function& function, const Twine& name) {
    return BasicBlock::Create(function.getContext(), name, &function);
}

/// A loop that runs at least once, up to a value or to what a variable holds by then.
/// The builder goes inside it, and after it again on `close`.
class CountedLoop {
public:
    CountedLoop(IRBuilder<>& builder, Value* first, Value* end, const Twine& name)
        : builder_(builder), end_(end) {
        BasicBlock* before = builder.GetInsertBlock();
        BasicBlock* header = new_block(*before->getParent(), name);
        builder.CreateBr(header);
        builder.SetInsertPoint(header);
        index_ = builder.CreatePHI(first->getType(), 2, name);
        index_->addIncoming(first, before);
    }

    Value* index() const { return index_; }

    void close(std::uint64_t step = 1) const {
        Value* next = builder_.CreateAdd(index_, builder_.getInt64(step), "", true, true);
        index_->addIncoming(next, builder_.GetInsertBlock());
        BasicBlock* after = new_block(*index_->getFunction(), "after");
        Value* end = isa<AllocaInst>(end_) ? builder_.CreateLoad(next->getType(), end_) : end_;
        builder_.CreateCondBr(builder_.CreateICmpULT(next, end), index_->getParent(), after);
        builder_.SetInsertPoint(after);
    }

private:
    IRBuilder<>& builder_;
    Value* end_;
    PHINode* index_;
};

class Coalescer {
public:
    Coalescer(const GroupFunction& groups, Packet packet, bool emulate_lockstep,
              PassContext& context)
        : groups_(groups),
          function_(groups.function),
          packet_(packet),
          context_(context),
          builder_(function_.getContext()),
          counts_(context.specialisation.local_size),
          regions_(cut_into_regions(function_, emulate_lockstep, context)) {
        counts_[packet.axis] = divideCeil(counts_[packet.axis], packet.lanes);
        std::rotate(axes_.begin(), axes_.begin() + packet.axis, axes_.begin() + packet.axis + 1);
        carried_ = plan_carried_values(function_, regions_, packet_count(), context);
    }

    void run() {
        const bool by_rows = may_run_by_rows();
        report(by_rows);
        function_.getEntryBlock().getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(&function_.getEntryBlock());
        if (by_rows) {
            run_by_rows();
        } else {
            const CountedLoop group(builder_, groups_.first_x, groups_.end_x, "group");
            group_x_ = group.index();
            regions_.in_step ? run_in_step() : run_by_states();
            group.close(context_.stacks_groups ? counts_[2] : 1);
        }
        builder_.CreateRetVoid();
        EliminateUnreachableBlocks(function_);
    }

private:
    /// A nest of loops over the packets of a group, outermost first.
    struct Sweep {
        std::vector<CountedLoop> loops;
        std::array<Value*, 3> ids{};
        std::array<AllocaInst*, 3> ends{};  ///< Of the loops, in packets.
        Value* packet = nullptr;

        void close() const {
            for (const CountedLoop& loop : reverse(loops)) loop.close();
        }
    };

    std::uint64_t packet_count() const { return counts_[0] * counts_[1] * counts_[2]; }

    Sweep first_packet() {
        Value* zero = builder_.getInt64(0);
        return {{}, {zero, zero, zero}, {}, zero};
    }

    void open_axis(Sweep& sweep, unsigned axis) {
        if (counts_[axis] == 1) return;
        Value* count = builder_.getInt64(counts_[axis]);
        Value* earlier = builder_.CreateMul(sweep.packet, count, "", true, true);
        if (axis == 2 && context_.stacks_groups) {
            count = builder_.CreateBinaryIntrinsic(Intrinsic::umin, count,
                                                   builder_.CreateSub(groups_.end_x, group_x_));
        }
        sweep.ends[axis] = variable_holding(count);
        Value* index =
            sweep.loops.emplace_back(builder_, builder_.getInt64(0), sweep.ends[axis], "packets")
                .index();
        sweep.packet = builder_.CreateAdd(earlier, index, "", true, true);
        sweep.ids[axis] = builder_.CreateMul(
            index, builder_.getInt64(axis == packet_.axis ? packet_.lanes : 1), "", true, true);
    }

    Sweep open_sweep() {
        Sweep sweep = first_packet();
        for (const unsigned axis : reverse(axes_)) open_axis(sweep, axis);
        return sweep;
    }

    void answer_queries(const RegionCopy& region, const Sweep& sweep) const {
        for (BasicBlock* block : region.blocks) {
            for (Instruction& query : make_early_inc_range(*block)) {
                if (calls(query, local_id_name)) {
                    replace(query, sweep.ids[axis_of(cast<CallInst>(query))]);
                } else if (calls(query, packet_name)) {
                    replace(query, sweep.packet);
                } else if (calls(query, group_id_name)) {
                    replace(query, group_x_);
                } else if (is_hint(query)) {
                    query.eraseFromParent();
                }
            }
        }
    }

    /// Leads each exit, after `leave(next)`, to `latch`, and puts the builder there.
    void join_exits(const RegionCopy& region, BasicBlock* latch, const auto& leave) {
        for (const auto& [block, next] : region.exits) {
            builder_.SetInsertPoint(block);
            leave(next);
            builder_.CreateBr(latch);
        }
        builder_.SetInsertPoint(latch);
    }

    AllocaInst* variable(Type* type) {
        // The block may be empty.
        BasicBlock& entry = function_.getEntryBlock();
        return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
    }

    /// An array with an element for each packet, and whole warps.
    AllocaInst* packet_array(IntegerType* type, std::uint8_t first_byte) {
        const std::uint64_t count = alignTo(packet_count(), warp_size);
        AllocaInst* array = variable(ArrayType::get(type, count));
        builder_.CreateMemSet(array, builder_.getInt8(first_byte), count * type->getBitWidth() / 8,
                              array->getAlign());
        return array;
    }

    /// Groups that share nothing can be interleaved. Without loops, a kernel reuses little within a
    /// tile, and does better to follow each row through memory.
    bool may_run_by_rows() const {
        if (regions_.starts.size() > 1 || packet_.axis != 0 || counts_[1] * counts_[2] == 1 ||
            !context_.is_enabled("row-order") || talks_to_other_groups(function_)) {
            return false;
        }
        SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
        FindFunctionBackedges(function_, back_edges);
        return back_edges.empty() &&
               none_of(instructions(function_), [](const Instruction& instruction) {
                   const Objects written = effects_of(instruction).writes;
                   return written.has_local() || written.any_global;
               });
    }

    void run_by_rows() {
        const RegionCopy region(regions_, carried_, regions_.starts, builder_.GetInsertBlock());
        Sweep sweep = first_packet();
        open_axis(sweep, 2);
        open_axis(sweep, 1);
        group_x_ =
            sweep.loops.emplace_back(builder_, groups_.first_x, groups_.end_x, "group").index();
        open_axis(sweep, 0);
        answer_queries(region, sweep);
        builder_.CreateBr(region.entries.front());
        join_exits(region, new_block(function_, "latch"), [](unsigned) {});
        sweep.close();
    }

    /// The group follows one path through the regions, each a loop of its own.
    void run_in_step() {
        if (regions_.finish_apart) alive_ = packet_array(builder_.getInt8Ty(), 1);
        heads_[finished] = new_block(function_, "finished");
        const unsigned count = regions_.starts.size();
        for (unsigned index = 0; index < count; ++index)
            heads_[index] = new_block(function_, "region");
        builder_.CreateBr(heads_[0]);
        for (unsigned index = 0; index < count; ++index) {
            const RegionCopy region(regions_, carried_, regions_.starts[index], heads_[index]);
            builder_.SetInsertPoint(heads_[index]);
            if (count > 1 && region.is_uniform()) {
                run_once(region);
            } else {
                run_for_packets(region);
            }
        }
        builder_.SetInsertPoint(heads_[finished]);
    }

    void run_once(const RegionCopy& region) {
        answer_queries(region, first_packet());
        builder_.CreateBr(region.entries.front());
        for (const auto& [block, next] : region.exits) BranchInst::Create(heads_[next], block);
    }

    void skip_idle_packets(CallInst& hint, const Sweep& sweep) {
        const unsigned axis = axis_of(hint), lanes = axis == packet_.axis ? packet_.lanes : 1;
        if (sweep.ends[axis] == nullptr) return;
        IRBuilder<> builder(&hint);
        Value* rounded = builder.CreateAdd(hint.getArgOperand(1), builder.getInt64(lanes - 1));
        builder.CreateStore(builder.CreateUDiv(rounded, builder.getInt64(lanes)), sweep.ends[axis]);
        const Remark remark{"skip-idle", true,
                            "packets past this guard's last work-item are skipped", line_of(hint)};
        if (skipped_lines_.insert(remark.line).second) context_.remarks.push_back(remark);
    }

    AllocaInst* variable_holding(Value* value) {
        AllocaInst* made = variable(value->getType());
        builder_.CreateStore(value, made);
        return made;
    }

    Value* read(AllocaInst* variable) {
        return builder_.CreateLoad(variable->getAllocatedType(), variable);
    }

    Value* alive_flag(const Sweep& sweep) {
        return builder_.CreateInBoundsGEP(builder_.getInt8Ty(), alive_, sweep.packet);
    }

    void skip_if_finished(const Sweep& sweep, BasicBlock* latch) {
        if (alive_ == nullptr) return;
        BasicBlock* runs = new_block(function_, "alive");
        builder_.CreateCondBr(
            builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt8Ty(), alive_flag(sweep))),
            latch, runs);
        builder_.SetInsertPoint(runs);
    }

    void note_arrival(unsigned next, const Sweep& sweep, AllocaInst* chosen) {
        if (next != finished) {
            builder_.CreateStore(builder_.getInt32(next), chosen);
        } else if (alive_ != nullptr) {
            builder_.CreateStore(builder_.getInt8(0), alive_flag(sweep));
        }
    }

    void go_on_to(AllocaInst* chosen, const RegionCopy& region) {
        SwitchInst* choice = builder_.CreateSwitch(read(chosen), heads_[finished]);
        for (const auto& [block, next] : region.exits) {
            if (next != finished) choice->addCase(builder_.getInt32(next), heads_[next]);
        }
    }

    void run_for_packets(const RegionCopy& region) {
        AllocaInst* chosen = variable_holding(builder_.getInt32(finished));
        const Sweep sweep = open_sweep();
        if (CallInst* hint = alive_ ? nullptr : region.active_hint())
            skip_idle_packets(*hint, sweep);
        answer_queries(region, sweep);
        BasicBlock* latch = new_block(function_, "latch");
        skip_if_finished(sweep, latch);
        builder_.CreateBr(region.entries.front());
        join_exits(region, latch, [&](unsigned next) { note_arrival(next, sweep, chosen); });
        sweep.close();
        go_on_to(chosen, region);
    }

    void resume(const RegionCopy& region, Value* state, BasicBlock* otherwise) {
        SwitchInst* choice =
            builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), state), otherwise);
        for (unsigned index = 0; index < region.entries.size(); ++index)
            choice->addCase(builder_.getInt32(index), region.entries[index]);
    }

    /// Each packet has a state: the start at which it waits. Sweeps go on until all have finished.
    /// Barriers open for a sweep when no packet waits for anything less.
    void run_by_states() {
        IntegerType* type = builder_.getInt32Ty();
        Value* first = builder_.getInt32(regions_.warp_starts);
        AllocaInst* states = packet_array(type, 0xff);
        const CountedLoop fill(builder_, builder_.getInt64(0), builder_.getInt64(packet_count()),
                               "fill");
        builder_.CreateStore(first, builder_.CreateInBoundsGEP(type, states, fill.index()));
        fill.close();
        AllocaInst* lowest = variable_holding(first);
        BasicBlock* round = new_block(function_, "round");
        builder_.CreateBr(round);

        const RegionCopy region(regions_, carried_, regions_.starts, round);
        builder_.SetInsertPoint(round);
        Value* is_open = builder_.CreateICmpUGE(builder_.CreateLoad(type, lowest), first);
        builder_.CreateStore(builder_.getInt32(finished), lowest);
        const Sweep sweep = open_sweep();
        answer_queries(region, sweep);
        Value* state = builder_.CreateInBoundsGEP(type, states, sweep.packet);
        BasicBlock* latch = new_block(function_, "latch");
        if (regions_.warp_starts > 0) wait_for_turn(states, sweep.packet, is_open, latch);
        resume(region, state, latch);
        join_exits(region, latch,
                   [&](unsigned next) { builder_.CreateStore(builder_.getInt32(next), state); });
        Value* so_far = builder_.CreateLoad(type, lowest);
        builder_.CreateStore(builder_.CreateBinaryIntrinsic(Intrinsic::umin, so_far,
                                                            builder_.CreateLoad(type, state)),
                             lowest);
        sweep.close();

        BasicBlock* done = new_block(function_, "finished");
        builder_.CreateCondBr(
            builder_.CreateICmpEQ(builder_.CreateLoad(type, lowest), builder_.getInt32(finished)),
            done, round);
        builder_.SetInsertPoint(done);
    }

    /// While the barriers are shut, only the hindmost work-items of each warp run.
    void wait_for_turn(AllocaInst* states, Value* packet, Value* is_open, BasicBlock* latch) {
        IntegerType* type = builder_.getInt32Ty();
        AllocaInst* hindmost = variable(type);
        Value* address = builder_.CreateInBoundsGEP(type, states, packet);
        BasicBlock* new_warp = new_block(function_, "warp");
        BasicBlock* test = new_block(function_, "turn");
        builder_.CreateCondBr(builder_.CreateIsNull(builder_.CreateAnd(packet, warp_size - 1)),
                              new_warp, test);
        builder_.SetInsertPoint(new_warp);
        Value* warp =
            builder_.CreateAlignedLoad(FixedVectorType::get(type, warp_size), address, Align(4));
        builder_.CreateStore(builder_.CreateIntMinReduce(warp), hindmost);
        builder_.CreateBr(test);

        builder_.SetInsertPoint(test);
        Value* state = builder_.CreateLoad(type, address);
        Value* has_turn = builder_.CreateAnd(
            builder_.CreateICmpEQ(state, builder_.CreateLoad(type, hindmost)),
            builder_.CreateICmpULT(state, builder_.getInt32(regions_.warp_starts)));
        BasicBlock* runs = new_block(function_, "runs");
        builder_.CreateCondBr(builder_.CreateOr(is_open, has_turn), runs, latch);
        builder_.SetInsertPoint(runs);
    }

    void report(bool by_rows) {
        const auto count = [&](Carried::Way way) {
            return std::to_string(
                count_if(carried_, [&](const auto& entry) { return entry.second.way == way; }));
        };
        if (by_rows)
            context_.remarks.push_back(
                {"row-order", true, "each row of work-items runs across its neighbouring groups"});
        if (regions_.starts.size() == 1) return;
        context_.remarks.push_back(
            {"coalesce", true,
             std::to_string(regions_.starts.size()) + " regions of " +
                 std::to_string(packet_count()) + " packets; values across them: " +
                 count(Carried::per_packet) + " saved for each packet, " + count(Carried::once) +
                 " kept once, " + count(Carried::recomputed) + " recomputed"});
    }

    const GroupFunction& groups_;
    Function& function_;
    Packet packet_;
    PassContext& context_;
    IRBuilder<> builder_;
    std::array<std::uint64_t, 3> counts_;    ///< Of packets, along each axis.
    std::array<unsigned, 3> axes_{0, 1, 2};  ///< Innermost first.
    Regions regions_;
    CarriedValues carried_;
    Value* group_x_ = nullptr;
    AllocaInst* alive_ = nullptr;
    std::map<unsigned, BasicBlock*> heads_;
    std::set<std::uint32_t> skipped_lines_;
};

}  // namespace

void coalesce_work_items(const GroupFunction& groups, Packet packet, bool emulate_lockstep,
                         PassContext& context) {
    EliminateUnreachableBlocks(groups.function);
    Coalescer(groups, packet, emulate_lockstep, context).run();
}

}  // namespace yoke::compiler
