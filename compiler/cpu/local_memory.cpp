#include "compiler/cpu/local_memory.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <map>
#include <set>

#include "compiler/cpu/memory_effects.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;

constexpr std::size_t max_barriers = 1000;

/// What work-items may do from some point until their next barriers.
struct Stretch {
    Effects effects;
    SmallPtrSet<const Instruction*, 4> ends;
};

Stretch stretch_from(const Instruction& first) {
    Stretch stretch;
    SmallPtrSet<const Instruction*, 16> seen;
    for (SmallVector<const Instruction*> pending{&first}; !pending.empty();) {
        const Instruction* instruction = pending.pop_back_val();
        if (!seen.insert(instruction).second) continue;
        for (; !instruction->isTerminator() && !calls(*instruction, barrier_name);
             instruction = instruction->getNextNode()) {
            stretch.effects.add(effects_of(*instruction));
        }
        if (instruction->isTerminator()) {
            for (const BasicBlock* block : successors(instruction))
                pending.push_back(&block->front());
        } else {
            stretch.ends.insert(instruction);
        }
    }
    return stretch;
}

}  // namespace

void remove_idle_barriers(Function& kernel, PassContext& context) {
    // A barrier also tells other groups that all of this one has come so far.
    if (!context.is_enabled("remove-barriers") || talks_to_other_groups(kernel)) return;
    const auto& [x, y, z] = context.specialisation.local_size;
    const std::vector<CallInst*> barriers = calls_of(kernel, barrier_name);
    if (barriers.empty() || barriers.size() > max_barriers) return;
    // Whole stretches are compared, since a work-item may store and return without coming here.
    std::map<const Instruction*, Stretch> after{{nullptr, stretch_from(kernel.front().front())}};
    for (const CallInst* barrier : barriers) after[barrier] = stretch_from(*barrier->getNextNode());
    for (CallInst* barrier : barriers) {
        const Stretch next = after[barrier];
        const auto needs_it = [&](const auto& before) {
            return before.second.ends.contains(barrier) &&
                   before.second.effects.conflicts_with(next.effects, context);
        };
        if (x * y * z > 1 && any_of(after, needs_it)) continue;
        after.erase(barrier);
        for (auto& [start, before] : after) {
            if (!before.ends.contains(barrier)) continue;
            before.effects.add(next.effects);
            before.ends.insert(next.ends.begin(), next.ends.end());
        }
        context.remarks.push_back(
            {"remove-barriers", true, "this barrier orders nothing", line_of(*barrier)});
        barrier->eraseFromParent();
    }
}

void lower_local_atomics(Function& kernel, PassContext& context) {
    if (!context.is_enabled("local-atomics")) return;
    std::set<std::uint32_t> lines;
    for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
        if (!instruction.isAtomic()) continue;
        Effects effects = effects_of(instruction);
        if (effects.reads.has_global() || effects.writes.has_global()) continue;
        lines.insert(line_of(instruction));
        if (auto* load = dyn_cast<LoadInst>(&instruction)) {
            load->setAtomic(AtomicOrdering::NotAtomic);
        } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
            store->setAtomic(AtomicOrdering::NotAtomic);
        } else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
            lowerAtomicRMWInst(update);
        } else {
            lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&instruction));
        }
    }
    for (const std::uint32_t line : lines) {
        context.remarks.push_back(
            {"local-atomics", true, "this atomic is a plain operation", line});
    }
}

}  // namespace yoke::compiler
