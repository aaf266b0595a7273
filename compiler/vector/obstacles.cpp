#include "compiler/vector/obstacles.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace yoke::compiler::packets {
namespace {

using namespace llvm;

bool has_wide_form(const Value* value) {
    if (!value->getType()->isAggregateType()) return true;
    const auto is_extraction = [](const User* user) { return isa<ExtractValueInst>(user); };
    return isa<AtomicCmpXchgInst, WithOverflowInst>(value) && all_of(value->users(), is_extraction);
}

/// Its result may be what a loop is waiting for another work-item to change.
bool may_poll(const Instruction& instruction) {
    if (instruction.use_empty()) return false;
    const auto* load = dyn_cast<LoadInst>(&instruction);
    return instruction.isAtomic() || (load && load->isVolatile());
}

std::optional<Refusal> check_instructions(const Shapes& shapes, bool needs_lockstep) {
    for (const Instruction& instruction : instructions(shapes.graph.function)) {
        const bool stays_scalar =
            shapes.runs_once(instruction) && shapes.of(&instruction).is_uniform();
        if (!stays_scalar &&
            !(has_wide_form(&instruction) && all_of(instruction.operand_values(), has_wide_form))) {
            return Refusal{"a structure is held as one value", source_line(instruction)};
        }
        // The lane that holds a lock would wait at the loop's exit for those that want it.
        const Loop* loop = shapes.graph.loops.getLoopFor(instruction.getParent());
        for (; loop && may_poll(instruction) && !needs_lockstep; loop = loop->getParentLoop()) {
            if (!shapes.is_divergent(loop)) continue;
            return Refusal{"work-items may wait for each other in a loop",
                           source_line(instruction)};
        }
    }
    return {};
}

/// For each variable or buffer that some blocks access, whether they write it. Null stands for any.
using Accesses = SmallDenseMap<const Value*, bool>;

Accesses accesses_of(const BlockSet& blocks, const Specialisation& specialisation) {
    Accesses accesses;
    for (const BasicBlock* block : blocks) {
        for (const Instruction& instruction : *block) {
            if (!instruction.mayReadOrWriteMemory() || is_barrier(instruction)) continue;
            for (const Value* operand : instruction.operand_values()) {
                if (!operand->getType()->isPointerTy()) continue;
                const Value* object = getUnderlyingObject(operand, 0);
                if (isa<AllocaInst, Function>(object)) continue;
                const bool is_named =
                    isa<GlobalVariable>(object) ||
                    (isa<Argument>(object) && specialisation.buffers_are_distinct);
                accesses[is_named ? object : nullptr] |= instruction.mayWriteToMemory();
            }
        }
    }
    return accesses;
}

bool conflict(const Accesses& some, const Accesses& others) {
    return any_of(some, [&](const auto& one) {
        return any_of(others, [&](const auto& other) {
            return (one.second || other.second) &&
                   (one.first == other.first || !one.first || !other.first);
        });
    });
}

/// A work-item that returns early finishes before the others pass their next barrier, but a lane
/// waits while its packet goes on. That must make no difference.
std::optional<Refusal> check_early_returns(const Shapes& shapes) {
    const KernelGraph& graph = shapes.graph;
    BlockSet before_barriers;
    for (BasicBlock* block : reverse(graph.order())) {
        if (!has_barrier(block) || before_barriers.contains(block)) continue;
        for (BasicBlock* earlier : inverse_depth_first(block)) before_barriers.insert(earlier);
    }
    const auto overtakes = [&](BasicBlock* staying, BasicBlock* leaving, BasicBlock* join) {
        const auto is_join = [&](BasicBlock* block) { return block == join; };
        const BlockSet region = reached(staying, is_join);
        const BlockSet later = reached(to_vector(make_filter_range(region, has_barrier)), is_join);
        if (later.empty()) return false;
        BlockSet last = reached(leaving, has_barrier);
        set_subtract(last, before_barriers);
        return conflict(accesses_of(last, shapes.specialisation),
                        accesses_of(later, shapes.specialisation));
    };
    for (BasicBlock* fork : graph.order()) {
        const Instruction& branch = *fork->getTerminator();
        if (!before_barriers.contains(fork) || shapes.runs_once(branch)) continue;
        BasicBlock *yes = branch.getSuccessor(0), *no = branch.getSuccessor(1),
                   *join = graph.next_meeting(fork);
        if (overtakes(yes, no, join) || overtakes(no, yes, join)) {
            return Refusal{"work-items that skip a barrier share memory with those that reach it",
                           source_line(branch)};
        }
    }
    return {};
}

}  // namespace

std::optional<Refusal> find_obstacle(const Shapes& shapes, bool needs_lockstep) {
    const auto refusal = check_instructions(shapes, needs_lockstep);
    return refusal ? refusal : check_early_returns(shapes);
}

}  // namespace yoke::compiler::packets
