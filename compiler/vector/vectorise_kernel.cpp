#include "compiler/vector/vectorise_kernel.hpp"

#include <llvm/ADT/DepthFirstIterator.h>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include <set>

#include "compiler/vector/choose_packet.hpp"
#include "compiler/vector/obstacles.hpp"
#include "compiler/vector/packet_values.hpp"

namespace yoke::compiler {
namespace {

using namespace llvm;
using namespace packets;

constexpr unsigned warp_size = 32;
constexpr unsigned max_instructions = 40'000;
constexpr unsigned max_blocks = 2'000;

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
            return Refusal{"a variable has no fixed size", source_line(instruction)};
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
        notes.emplace(source_line(instruction), text, layout != Layout::scattered);
    }
    for (const Loop* loop : shapes.graph.loops.getLoopsInPreorder()) {
        notes.emplace(source_line(*loop->getLoopLatch()->getTerminator()),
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

std::optional<Refusal> vectorise(Function& kernel, bool needs_lockstep, PassContext& context,
                                 Packet& packet) {
    if (auto refusal = check_kernel(kernel, context)) return refusal;
    const auto& sizes = context.specialisation.local_size;
    WorkingCopy copy(kernel);
    {
        const KernelGraph graph(copy.function());
        if (!graph.is_regular()) return Refusal{"a loop is irreducible or never ends"};
        packet = needs_lockstep ? warp_packet(context.specialisation)
                                : choose_packet(kernel, copy, graph, context);
    }
    if (packet.lanes == 1) return Refusal{"packets are estimated to be slower"};
    const std::uint64_t row = sizes[packet.axis];
    if (needs_lockstep && row % warp_size != 0 && row != sizes[0] * sizes[1] * sizes[2]) {
        return Refusal{"a warp spans several rows of the group"};
    }
    copy.set_lanes(packet.lanes);
    if (row % packet.lanes != 0) copy.guard_local_size(packet.axis, row);

    const KernelGraph graph(copy.function());
    const Shapes shapes(graph, packet, context.specialisation);
    if (auto refusal = find_obstacle(shapes, needs_lockstep)) return refusal;

    Function* output = Function::Create(kernel.getFunctionType(), GlobalValue::InternalLinkage, "",
                                        kernel.getParent());
    const std::string failure = write_packet(shapes, context, *output);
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
