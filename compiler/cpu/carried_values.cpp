#include "compiler/cpu/carried_values.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace yoke::compiler {
namespace {

using namespace llvm;
using BlockSet = DenseSet<const BasicBlock*>;

/// A saved value costs a store, and a load in each region. Uniform work leaves the packet loop.
constexpr unsigned max_recomputed_cost = 48;
constexpr unsigned varying_cost = 5;

/// The blocks that use a variable's memory. Nothing if its address goes where it cannot be
/// followed.
std::optional<std::vector<const BasicBlock*>> blocks_using(const AllocaInst& variable) {
    std::vector<const BasicBlock*> blocks;
    SmallPtrSet<const Value*, 16> seen;
    for (SmallVector<const Value*> pending{&variable}; !pending.empty();) {
        const Value* pointer = pending.pop_back_val();
        for (const User* user : pointer->users()) {
            const bool is_access = isa<LoadInst, StoreInst, CallInst>(user);
            if (is_access) {
                const bool is_stored = !isa<LoadInst, MemIntrinsic>(user) &&
                                       user->getOperand(0) == pointer &&
                                       cast<Instruction>(user)->mayWriteToMemory();
                if (is_stored) return std::nullopt;
                blocks.push_back(cast<Instruction>(user)->getParent());
            } else if (!user->getType()->isPtrOrPtrVectorTy()) {
                return std::nullopt;
            } else if (seen.insert(user).second) {
                pending.push_back(user);
            }
        }
    }
    return blocks;
}

BlockSet closure(std::vector<const BasicBlock*> pending, const auto& neighbours) {
    BlockSet reached;
    while (!pending.empty()) {
        const BasicBlock* block = pending.back();
        pending.pop_back();
        for (const BasicBlock* next : neighbours(block)) {
            if (reached.insert(next).second) pending.push_back(next);
        }
    }
    return reached;
}

bool crosses_a_cut(const AllocaInst& variable, const Regions& regions) {
    // Only the vectoriser's temporaries have lifetimes, and no barrier falls within one.
    const auto is_marker = [](const User* user) {
        return cast<Instruction>(user)->isLifetimeStartOrEnd();
    };
    if (any_of(variable.users(), is_marker)) return false;
    const auto blocks = blocks_using(variable);
    if (!blocks) return true;
    const BlockSet after =
        closure(*blocks, [](const BasicBlock* block) { return successors(block); });
    const BlockSet before =
        closure(*blocks, [](const BasicBlock* block) { return predecessors(block); });
    return any_of(regions.starts, [&](const BasicBlock* start) {
        return after.contains(start) && before.contains(start->getSinglePredecessor());
    });
}

void replicate(AllocaInst& variable, Regions& regions, std::uint64_t packet_count) {
    Module& module = *variable.getModule();
    IRBuilder<> builder(&variable);
    const std::uint64_t stride =
        alignTo(*variable.getAllocationSize(module.getDataLayout()), variable.getAlign());
    if (stride > UINT32_MAX) throw Unsupported("a private variable is larger than 4 GiB");
    Type* one = ArrayType::get(builder.getInt8Ty(), stride);
    AllocaInst* all = builder.CreateAlloca(ArrayType::get(one, packet_count));
    all->setAlignment(variable.getAlign());
    builder.SetInsertPoint(&regions.starts[regions.warp_starts]->front());
    Value* packet = builder.CreateCall(declare_query(module, packet_name, {}));
    Value* own = builder.CreateInBoundsGEP(one, all, packet);
    regions.varying.insert(packet);
    regions.varying.insert(own);
    replace(variable, own);
}

class Planner {
public:
    Planner(Function& function, const Regions& regions, const PassContext& context)
        : entry_(function.getEntryBlock()), regions_(regions), context_(context) {}

    void note(Instruction& value) {
        if (value.getParent() == &entry_ || value.use_empty()) return;
        if (const std::optional<unsigned> cost = cost_to_recompute(value)) costs_[&value] = *cost;
        const BitVector live_at = liveness_of(value);
        if (live_at.any()) carry(value, live_at);
    }

    /// A phi shares its slot with the values that feed it where it can, which saves the copies.
    CarriedValues assign_slots(std::uint64_t packet_count) {
        for (auto& [value, carried] : carried_) {
            if (carried.way == Carried::per_packet && isa<PHINode>(value))
                share_with_inputs(*cast<PHINode>(value));
        }
        IRBuilder<> builder(&entry_.front());
        for (auto& [value, carried] : carried_) {
            if (carried.way == Carried::once) carried.slot = builder.CreateAlloca(value->getType());
            if (carried.way != Carried::per_packet) continue;
            AllocaInst*& slot = carried_.find(leader_of(value))->second.slot;
            if (slot == nullptr)
                slot = builder.CreateAlloca(
                    ArrayType::get(stored_type(value->getType()), packet_count));
            carried.slot = slot;
        }
        return std::move(carried_);
    }

private:
    bool is_everywhere(const Value* value) const {
        const auto* instruction = dyn_cast<Instruction>(value);
        return instruction == nullptr || instruction->getParent() == &entry_;
    }

    std::optional<unsigned> cost_to_recompute(const Instruction& value) const {
        if (calls(value, local_id_name) || calls(value, group_id_name) || calls(value, packet_name))
            return 0;
        const bool is_cheap = isa<MinMaxIntrinsic>(value) ||
                              !(isa<PHINode, CallInst>(value) || value.mayReadOrWriteMemory() ||
                                value.isIntDivRem() || value.getOpcode() == Instruction::FDiv);
        if (!is_cheap || !context_.is_enabled("rematerialise")) return std::nullopt;
        unsigned cost = regions_.is_uniform(value) || isa<CastInst, InsertElementInst>(value)
                            ? 1
                            : varying_cost;
        for (const Value* operand : value.operands()) {
            const bool is_free = is_everywhere(operand) || regions_.is_uniform(*operand);
            if (!is_free && costs_.count(operand) == 0) return std::nullopt;
            cost += costs_.lookup(operand);
        }
        return cost <= max_recomputed_cost ? std::optional(cost) : std::nullopt;
    }

    BitVector liveness_of(const Instruction& value) const {
        BitVector live_at(regions_.starts.size());
        SmallVector<const BasicBlock*> pending;
        for (const Use& use : value.uses()) {
            const auto* phi = dyn_cast<PHINode>(use.getUser());
            pending.push_back(phi ? phi->getIncomingBlock(use)
                                  : cast<Instruction>(use.getUser())->getParent());
        }
        for (BlockSet seen; !pending.empty();) {
            const BasicBlock* block = pending.pop_back_val();
            if (block == value.getParent() || !seen.insert(block).second) continue;
            if (regions_.is_start(block)) live_at.set(regions_.index_of_start.lookup(block));
            append_range(pending, predecessors(block));
        }
        return live_at;
    }

    void carry(Instruction& value, const BitVector& live_at) {
        Carried& carried = carried_[&value];
        carried.live_at |= live_at;
        if (costs_.count(&value) == 0) {
            carried.way = regions_.is_uniform(value) ? Carried::once : Carried::per_packet;
            return;
        }
        carried.way = Carried::recomputed;
        for (Value* operand : value.operands()) {
            if (!is_everywhere(operand)) carry(*cast<Instruction>(operand), live_at);
        }
    }

    Instruction* leader_of(Instruction* value) const {
        while (Instruction* leader = leaders_.lookup(value)) value = leader;
        return value;
    }

    BitVector& slot_liveness(Instruction* leader) {
        return slot_liveness_.try_emplace(leader, carried_.find(leader)->second.live_at)
            .first->second;
    }

    void share_with_inputs(PHINode& phi) {
        SmallPtrSet<const Value*, 8> seen;
        for (SmallVector<Value*> pending(phi.incoming_values()); !pending.empty();) {
            auto* input = dyn_cast<Instruction>(pending.pop_back_val());
            if (input == nullptr || !seen.insert(input).second) continue;
            const auto found = carried_.find(input);
            if (found == carried_.end()) {
                if (auto* inner = dyn_cast<PHINode>(input))
                    append_range(pending, inner->incoming_values());
            } else if (found->second.way == Carried::per_packet) {
                share(leader_of(&phi), leader_of(input));
            }
        }
    }

    void share(Instruction* leader, Instruction* other) {
        const BitVector others = slot_liveness(other);
        if (slot_liveness(leader).anyCommon(others)) return;
        slot_liveness(leader) |= others;
        leaders_[other] = leader;
    }

    /// Without mask registers, packing a mask into bits and unpacking it takes many instructions.
    Type* stored_type(Type* type) const {
        const bool is_mask = type->isVectorTy() && type->isIntOrIntVectorTy(1);
        return is_mask && context_.instruction_set != InstructionSet::avx512
                   ? type->getWithNewBitWidth(32)
                   : type;
    }

    BasicBlock& entry_;
    const Regions& regions_;
    const PassContext& context_;
    DenseMap<const Value*, unsigned> costs_;
    CarriedValues carried_;
    DenseMap<const Instruction*, Instruction*> leaders_;
    DenseMap<const Instruction*, BitVector> slot_liveness_;
};

}  // namespace

CarriedValues plan_carried_values(Function& function, Regions& regions, std::uint64_t packet_count,
                                  const PassContext& context) {
    if (regions.starts.size() == 1) return {};
    for (Instruction& instruction : make_early_inc_range(function.getEntryBlock())) {
        auto* variable = dyn_cast<AllocaInst>(&instruction);
        if (variable && crosses_a_cut(*variable, regions))
            replicate(*variable, regions, packet_count);
    }
    Planner planner(function, regions, context);
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        for (Instruction& instruction : *block) planner.note(instruction);
    }
    return planner.assign_slots(packet_count);
}

}  // namespace yoke::compiler
