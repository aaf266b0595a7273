// Costs are rough counts of simple instructions. They need only rank a few widths.

#include "compiler/vector/choose_packet.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/vector/packet_memory.hpp"

namespace yoke::compiler::packets {
namespace {

using namespace llvm;

constexpr unsigned max_lanes = 64;
/// Beyond this many vector instructions, more lanes cost more compile time than they are worth.
constexpr unsigned max_wide_instructions = 1500;
/// And beyond this many, so does any packet.
constexpr unsigned max_instructions = 25'000;
constexpr std::uint64_t max_private_bytes = 4 << 20;
constexpr double trips_per_loop = 16;
/// A divergent loop goes on until its slowest lane is done. Each doubling of the lanes adds this.
constexpr double divergence_waste = 0.1;
constexpr double barrier_cost = 4;

double weight_of(const Loop* loop) {
    return loop ? std::pow(trips_per_loop, std::min(loop->getLoopDepth(), 4U)) : 1;
}

double operation_cost(const Instruction& instruction) {
    if (isa<PHINode, GetElementPtrInst, FreezeInst, BitCastInst, AllocaInst>(instruction)) return 0;
    if (isa<ZExtInst, SExtInst, TruncInst, BranchInst>(instruction)) return 0.5;
    if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv) return 8;
    if (is_barrier(instruction)) return barrier_cost;
    if (callee_name(&instruction).starts_with(math_prefix)) return 40;
    if (callee_name(&instruction).starts_with("yoke.")) return 0;
    if (callee_name(&instruction).starts_with("llvm.sqrt")) return 8;
    return acts_for_each_lane(instruction) ? 4 : 1;
}

/// The longest chain of floating-point operations that one iteration hands to the next, as the
/// instructions that could have run meanwhile.
double recurrence_cost(const Loop& loop, const KernelGraph& graph) {
    constexpr double latency = 8;
    if (!loop.isInnermost() || !loop.getLoopLatch()) return 0;
    DenseMap<const Value*, double> ready;
    for (const PHINode& phi : loop.getHeader()->phis()) {
        if (phi.getType()->isFPOrFPVectorTy()) ready[&phi] = 1;
    }
    for (const BasicBlock* block : graph.order()) {
        if (!loop.contains(block)) continue;
        for (const Instruction& step : *block) {
            if (isa<PHINode>(step) || !step.getType()->isFPOrFPVectorTy()) continue;
            double start = 0;
            for (const Value* operand : step.operand_values())
                start = std::max(start, ready.lookup(operand));
            if (start > 0)
                ready[&step] = start + (isa<BinaryOperator, CallInst>(step) ? latency : 0);
        }
    }
    double longest = 0;
    for (const PHINode& phi : loop.getHeader()->phis()) {
        longest =
            std::max(longest, ready.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch())) - 1);
    }
    return longest;
}

/// Weighs each block's cost by its loops. A loop takes no less than its recurrence.
double total_cost(const KernelGraph& graph, function_ref<double(const BasicBlock&)> cost_of) {
    MapVector<const Loop*, double> costs;
    for (const BasicBlock* block : graph.order())
        costs[graph.loops.getLoopFor(block)] += cost_of(*block);
    double total = 0;
    for (const auto& [loop, cost] : costs) {
        total += weight_of(loop) * std::max(cost, loop ? recurrence_cost(*loop, graph) : 0);
    }
    return total;
}

double scalar_cost(Function& kernel, const PassContext& context) {
    return total_cost(KernelGraph(kernel), [&](const BasicBlock& block) {
        double total = 0;
        for (const Instruction& instruction : block) {
            const std::uint64_t bits = instruction.getType()->getPrimitiveSizeInBits();
            const std::uint64_t registers =
                std::max(divideCeil(bits, context.register_bits()), 1UL);
            total += operation_cost(instruction) * static_cast<double>(registers);
        }
        return total;
    });
}

class PacketCost {
public:
    PacketCost(const Shapes& shapes, const PassContext& context)
        : shapes_(shapes),
          context_(context),
          lanes_(shapes.packet.lanes),
          has_avx512_(context.instruction_set == InstructionSet::avx512) {}

    double per_item() const {
        const double total = total_cost(shapes_.graph, [&](const BasicBlock& block) {
            const Loop* loop = shapes_.graph.loops.getLoopFor(&block);
            const bool thins = thins_out(loop);
            double cost = loop && loop->getHeader() == &block ? spill_cost(*loop) : 0;
            for (const Instruction& instruction : block) cost += cost_of(instruction, thins);
            return cost * (thins ? 1 + divergence_waste * std::log2(lanes_) : 1);
        });
        const std::uint64_t size = shapes_.specialisation.local_size[shapes_.packet.axis];
        // A packet that is only partly there is masked throughout.
        const double masking = size % shapes_.packet.lanes == 0 ? 0 : 0.5;
        return total * (static_cast<double>(divideCeil(size, shapes_.packet.lanes)) + masking) /
               static_cast<double>(size);
    }

    /// How many vector instructions the packet takes.
    double size() const {
        double total = 0;
        for (const BasicBlock* block : shapes_.graph.order()) {
            for (const Instruction& instruction : *block) {
                if (isa<AtomicRMWInst>(instruction)) {
                    total += cost_of(instruction, false);
                } else if (!isa<LoadInst, StoreInst>(instruction)) {
                    total += is_wide(&instruction) ? registers(instruction.getType()) : 0;
                } else if (!shapes_.runs_once(instruction)) {
                    total += access_cost(instruction, false);
                }
            }
        }
        return total;
    }

private:
    bool is_wide(const Value* value) const { return shapes_.of(value).is_varying; }

    double registers(const Type* type) const {
        const std::uint64_t bits = type->isPointerTy()           ? 64
                                   : type->isIntOrIntVectorTy(1) ? 32 * component_count(type)
                                                                 : type->getPrimitiveSizeInBits();
        return std::max(1.0, static_cast<double>(bits) * lanes_ / context_.register_bits());
    }

    /// Lanes are expected to leave this loop, or one around it, at quite different times.
    bool thins_out(const Loop* loop) const {
        if (!loop) return false;
        SmallVector<BasicBlock*> exiting;
        loop->getExitingBlocks(exiting);
        return thins_out(loop->getParentLoop()) || any_of(exiting, [&](const BasicBlock* block) {
                   return is_wide(cast<BranchInst>(block->getTerminator())->getCondition());
               });
    }

    /// What a loop carries should stay in registers, with as many again for what it computes.
    double spill_cost(const Loop& loop) const {
        if (!loop.isInnermost()) return 0;
        double carried = thins_out(&loop) ? registers(Type::getInt32Ty(context_of(loop))) : 0;
        for (const PHINode& phi : loop.getHeader()->phis()) {
            if (is_wide(&phi)) carried += registers(phi.getType());
        }
        const bool has_many = has_avx512_ || context_.instruction_set == InstructionSet::neon;
        return 4 * std::max(0.0, carried - (has_many ? 16 : 8));
    }

    static LLVMContext& context_of(const Loop& loop) { return loop.getHeader()->getContext(); }

    double access_cost(const Instruction& access, bool is_masked) const {
        const Shape address = shapes_.of(getLoadStorePointerOperand(&access));
        const double hoped =
            access_cost(access, shapes_.layout(access), address.is_varying, is_masked);
        if (!address.is_doubtful) return hoped;
        // Divisors and strides are taken to be spread evenly over the powers of two.
        const double failures = std::log2(lanes_) / 8;
        return hoped + failures * access_cost(access, Layout::scattered, true, is_masked);
    }

    double access_cost(const Instruction& access, Layout layout, bool is_indexed,
                       bool is_masked) const {
        const Type* type =
            isa<LoadInst>(access) ? access.getType() : access.getOperand(0)->getType();
        const double whole = registers(type), parts = component_count(type);
        if (layout == Layout::shared) return 2;
        if (layout == Layout::contiguous) return whole * (is_masked && !has_avx512_ ? 3 : 1);
        if (layout == Layout::interleaved && (isa<LoadInst>(access) || has_avx512_)) {
            return whole * 6;
        }
        if (has_avx512_ && is_indexed && parts == 1) return lanes_ * (is_masked ? 3.5 : 1.5);
        return lanes_ * ((is_masked ? 4 : 1) + (is_indexed ? 1.5 : 0) + (parts - 1));
    }

    double cost_of(const Instruction& instruction, bool is_masked) const {
        const double one = operation_cost(instruction);
        if (shapes_.runs_once(instruction)) return one;
        if (isa<LoadInst, StoreInst>(instruction)) return access_cost(instruction, is_masked);
        if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
            return is_wide(branch->getCondition()) ? 3 + registers(branch->getOperand(0)->getType())
                                                   : 2;
        }
        const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
        if (atomic && is_combinable(*atomic, shapes_)) return one + 8;
        if (acts_for_each_lane(instruction) || isa<MemIntrinsic>(instruction)) {
            return lanes_ * (one + (is_masked ? 3 : 1));
        }
        const Shape shape = shapes_.of(&instruction);
        if (!shape.is_varying) return shape.is_guess ? one + 1 : one;
        const double whole = registers(instruction.getType());
        if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
            const Value* index = instruction.getOperand(instruction.getNumOperands() - 1);
            if (!isa<ConstantInt>(index)) return lanes_ * 6;
            // Components of small vectors are shifted into place, and others shuffled.
            const Type* vector = instruction.getOperand(0)->getType();
            return (vector->getPrimitiveSizeInBits() <= 32 ? 2 : 5) *
                   registers(vector->getScalarType());
        }
        if (instruction.isIntDivRem() && instruction.getType()->isIntOrIntVectorTy(64)) {
            return one * lanes_ * component_count(instruction.getType());
        }
        // Values of more than four registers push each other out to the stack.
        return one * whole + std::max(0.0, whole - 4) / 2;
    }

    const Shapes& shapes_;
    const PassContext& context_;
    const double lanes_;
    const bool has_avx512_;
};

/// The size of the widest vector that the kernel does arithmetic on, or of a `float`.
std::uint64_t widest_vector_bits(const Function& kernel) {
    std::uint64_t bits = 32;
    for (const Instruction& step : instructions(kernel)) {
        if (isa<BinaryOperator, IntrinsicInst>(step) && step.getType()->isVectorTy()) {
            bits = std::max<std::uint64_t>(bits, step.getType()->getPrimitiveSizeInBits());
        }
    }
    return PowerOf2Ceil(bits);
}

}  // namespace

Estimate scalar_estimate(Function& kernel, const PassContext& context) {
    return {{}, context.is_enabled("scalar-if-faster") ? scalar_cost(kernel, context) : HUGE_VAL};
}

Estimate choose_packet(WorkingCopy& copy, const KernelGraph& graph, const PassContext& context,
                       Estimate best) {
    const unsigned one_register = context.register_bits() / 32;
    // Vectors that are kept whole fill several registers with few lanes, and spill beyond eight.
    const unsigned four_registers = std::max<std::uint64_t>(
        std::uint64_t{4} * context.register_bits() / widest_vector_bits(copy.function()), 2);
    const unsigned narrowest = std::min(four_registers, one_register);
    const unsigned widest = context.is_enabled("wide-packets")
                                ? std::min({4 * one_register, 2 * four_registers, max_lanes})
                                : narrowest;

    for (unsigned axis = 0; axis < (context.stacks_groups ? 1 : 3); ++axis) {
        // Neighbours along the first axis are the likeliest to share cache lines and branches.
        const double handicap = axis == 0 ? 1 : 1.4;
        const std::uint64_t most = PowerOf2Ceil(context.specialisation.local_size[axis]);
        for (unsigned lanes = std::clamp<std::uint64_t>(most, 2, narrowest);
             lanes <= std::min<std::uint64_t>(most, widest); lanes *= 2) {
            if (copy.private_bytes() > max_private_bytes / lanes) break;
            copy.set_lanes(lanes);
            const Shapes shapes(graph, {lanes, axis}, context.specialisation);
            const PacketCost cost(shapes, context);
            if (cost.size() > (lanes > narrowest ? max_wide_instructions : max_instructions)) break;
            const double estimate = cost.per_item() * handicap;
            if (estimate < best.cost) best = {shapes.packet, estimate};
        }
    }
    return best;
}

}  // namespace yoke::compiler::packets
