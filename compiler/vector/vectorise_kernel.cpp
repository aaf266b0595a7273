#include "compiler/vector/vectorise_kernel.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "compiler/cpu/memory_effects.hpp"
#include "compiler/vector/choose_packet.hpp"
#include "compiler/vector/packet_values.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;
using namespace packets;

constexpr unsigned warp_size = 32;
constexpr unsigned max_instructions = 40'000;
constexpr unsigned max_blocks = 2'000;
constexpr unsigned max_packet_blocks = 3'000;

struct Refusal {
    std::string reason;
    std::uint32_t line = 0;
};

std::optional<Refusal> check_kernel(Function& kernel, const PassContext& context) {
    if (!context.is_enabled("vectorise")) return Refusal{"it is switched off"};
    if (context.specialisation.local_size == std::array<std::uint64_t, 3>{1, 1, 1}) {
        return Refusal{"a group has only one work-item"};
    }
    if (kernel.getInstructionCount() > max_instructions || kernel.size() > max_blocks) {
        return Refusal{"the kernel is too large"};
    }
    for (const Instruction& instruction : instructions(kernel)) {
        const auto* variable = dyn_cast<AllocaInst>(&instruction);
        if (variable && !variable->isStaticAlloca()) {
            return Refusal{"a variable has no fixed size", line_of(instruction)};
        }
    }
    return {};
}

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
            return Refusal{"a structure is held as one value", line_of(instruction)};
        }
        // The lane that holds a lock would wait at the loop's exit for those that want it.
        const Loop* loop = shapes.graph.loops.getLoopFor(instruction.getParent());
        for (; loop && may_poll(instruction) && !needs_lockstep; loop = loop->getParentLoop()) {
            if (!shapes.is_divergent(loop)) continue;
            return Refusal{"work-items may wait for each other in a loop", line_of(instruction)};
        }
    }
    return {};
}

Effects effects_in(const BlockSet& blocks) {
    Effects effects;
    for (const BasicBlock* block : blocks) {
        for (const Instruction& instruction : *block) effects.add(effects_of(instruction));
    }
    return effects;
}

/// A work-item that returns early finishes before the others pass their next barrier, but a lane
/// waits while its packet goes on. That must make no difference.
std::optional<Refusal> check_early_returns(const Shapes& shapes, const PassContext& context) {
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
        return effects_in(last).conflicts_with(effects_in(later), context);
    };
    for (BasicBlock* fork : graph.order()) {
        const Instruction& branch = *fork->getTerminator();
        if (!before_barriers.contains(fork) || shapes.runs_once(branch)) continue;
        BasicBlock *yes = branch.getSuccessor(0), *no = branch.getSuccessor(1),
                   *join = graph.next_meeting(fork);
        if (overtakes(yes, no, join) || overtakes(no, yes, join)) {
            return Refusal{"work-items that skip a barrier share memory with those that reach it",
                           line_of(branch)};
        }
    }
    return {};
}

void explain(const Shapes& shapes, PassContext& context) {
    const Packet packet = shapes.packet;
    context.remarks.push_back({"vectorise", true,
                               "packets of " + std::to_string(packet.lanes) +
                                   " work-items along axis " + std::to_string(packet.axis)});
    std::set<std::tuple<std::uint32_t, std::string, bool>> notes;
    for (const Instruction& instruction : instructions(shapes.graph.function)) {
        if (!isa<LoadInst, StoreInst>(instruction) || shapes.runs_once(instruction)) continue;
        const Layout layout = shapes.layout(instruction);
        constexpr const char* layouts[] = {"shared", "contiguous", "interleaved", "scattered"};
        std::string text = layouts[static_cast<int>(layout)];
        text += isa<LoadInst>(instruction) ? " load" : " store";
        if (layout != Layout::scattered &&
            shapes.of(getLoadStorePointerOperand(&instruction)).is_guess) {
            text += ", after a test";
        }
        notes.emplace(line_of(instruction), text, layout != Layout::scattered);
    }
    for (const Loop* loop : shapes.graph.loops.getLoopsInPreorder()) {
        notes.emplace(line_of(*loop->getLoopLatch()->getTerminator()),
                      shapes.is_divergent(loop) ? "masked loop" : "uniform loop", true);
    }
    for (const auto& [line, text, applied] : notes) {
        context.remarks.push_back({"vectorise", applied, text, line});
    }
}

void move_body(Function& from, Function& to) {
    for (BasicBlock& block : to) block.dropAllReferences();
    while (!to.empty()) to.back().eraseFromParent();
    to.splice(to.end(), &from);
    for (auto [old, replacement] : zip(from.args(), to.args())) {
        old.replaceAllUsesWith(&replacement);
    }
}

/// A warp is taken to lie along the first axis that has more than one work-item.
Packet warp_packet(const Specialisation& specialisation) {
    unsigned axis = 0;
    while (specialisation.local_size[axis] == 1) ++axis;
    return {warp_size, axis};
}

bool has_vectors(const Function& kernel) {
    return any_of(instructions(kernel),
                  [](const Instruction& step) { return step.getType()->isVectorTy(); });
}

/// Leaves the form of the kernel that is estimated to run fastest in `copy`. Nothing if its loops
/// are of no use to the analysis.
std::optional<Packet> choose_form(Function& kernel, bool needs_lockstep, PassContext& context,
                                  std::optional<WorkingCopy>& copy) {
    Estimate best = scalar_estimate(kernel, context);
    if (!needs_lockstep && context.is_enabled("whole-vectors") && has_vectors(kernel)) {
        const KernelGraph graph(copy.emplace(kernel, Vectors::whole).function());
        if (graph.is_regular()) best = choose_packet(*copy, graph, context, best);
    }
    const Estimate before_splitting = best;
    if (best.packet.lanes == 1 || context.is_enabled("split-vectors")) {
        const KernelGraph graph(copy.emplace(kernel, Vectors::apart).function());
        if (!graph.is_regular()) return std::nullopt;
        if (needs_lockstep) return warp_packet(context.specialisation);
        best = choose_packet(*copy, graph, context, best);
    }
    if (best.packet.lanes > 1 && best.cost == before_splitting.cost) {
        copy.emplace(kernel, Vectors::whole);
        context.remarks.push_back({"whole-vectors", true, "vector types keep their layout"});
    }
    return best.packet;
}

std::optional<Refusal> vectorise(Function& kernel, bool needs_lockstep, PassContext& context,
                                 Packet& packet) {
    if (auto refusal = check_kernel(kernel, context)) return refusal;
    const auto& sizes = context.specialisation.local_size;
    std::optional<WorkingCopy> chosen_copy;
    const std::optional<Packet> chosen = choose_form(kernel, needs_lockstep, context, chosen_copy);
    if (!chosen) return Refusal{"a loop is irreducible or never ends"};
    WorkingCopy& copy = chosen_copy.value();
    packet = *chosen;
    if (packet.lanes == 1) return Refusal{"packets are estimated to be slower"};
    const std::uint64_t row = sizes[packet.axis];
    if (needs_lockstep && row % warp_size != 0 && row != sizes[0] * sizes[1] * sizes[2]) {
        return Refusal{"a warp spans several rows of the group"};
    }
    copy.set_lanes(packet.lanes);
    if (row % packet.lanes != 0) copy.guard_local_size(packet.axis, row);

    const KernelGraph graph(copy.function());
    const Shapes shapes(graph, packet, context.specialisation);
    if (auto refusal = check_instructions(shapes, needs_lockstep)) return refusal;
    if (auto refusal = check_early_returns(shapes, context)) return refusal;

    Function* output = Function::Create(kernel.getFunctionType(), GlobalValue::InternalLinkage, "",
                                        kernel.getParent());
    std::string failure = write_packet(shapes, context, *output);
    // Allocating registers takes time in proportion to blocks times values.
    if (failure.empty() && !needs_lockstep && output->size() > max_packet_blocks)
        failure = "its packets would take too long to compile";
    if (failure.empty()) {
        move_body(*output, kernel);
        make_registers(kernel);
        explain(shapes, context);
    }
    output->eraseFromParent();
    return failure.empty() ? std::nullopt : std::optional(Refusal{failure});
}

}  // namespace

Packet vectorise_kernel(Function& kernel, bool needs_lockstep, PassContext& context) {
    Packet packet;
    const auto refusal = vectorise(kernel, needs_lockstep, context, packet);
    if (!refusal) return packet;
    context.remarks.push_back({"vectorise", false, refusal->reason, refusal->line});
    return {};
}

}  // namespace yoke::compiler
