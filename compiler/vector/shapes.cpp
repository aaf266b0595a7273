#include "compiler/vector/shapes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace yoke::compiler::packets {

using namespace llvm;

namespace {

constexpr Shape varying{.is_varying = true};

/// The widest step, in accesses' sizes, at which loading the gaps too beats loading lane by lane.
constexpr std::int64_t max_interleaving = 4;

Shape meet(const Shape& a, const Shape& b) {
    if (a.is_varying || b.is_varying || a.stride != b.stride) return varying;
    return {.is_guess = a.is_guess || b.is_guess,
            .is_doubtful = a.is_doubtful || b.is_doubtful,
            .stride = a.stride,
            .exactness = a.exactness == b.exactness ? a.exactness : Exactness::wraps};
}

}  // namespace

KernelGraph::KernelGraph(Function& kernel)
    : function(kernel), dominators(kernel), post_dominators(kernel), loops(dominators) {
    const ReversePostOrderTraversal<Function*> traversal(&kernel);
    append(nullptr, std::vector(traversal.begin(), traversal.end()));
}

void KernelGraph::append(const Loop* loop, ArrayRef<BasicBlock*> blocks) {
    for (BasicBlock* block : blocks) {
        const Loop* owner = loops.getLoopFor(block);
        if (owner == loop) {
            positions_[block] = order_.size();
            order_.push_back(block);
        } else if (owner && owner->getHeader() == block && owner->getParentLoop() == loop) {
            append(owner, blocks);
        }
    }
}

bool KernelGraph::is_regular() const {
    if (post_dominators.root_size() != 1 || order_.size() != function.size()) return false;
    if (!isa<ReturnInst>(order_.back()->getTerminator())) return false;
    return all_of(order_, [&](BasicBlock* block) {
        const Loop* loop = loops.getLoopFor(block);
        if (loop && loop->getHeader() == block && !loop->isLoopSimplifyForm()) return false;
        if (!isa<BranchInst, ReturnInst>(block->getTerminator())) return false;
        return all_of(successors(block), [&](BasicBlock* next) {
            return position(next) > position(block) || (loop && loop->getHeader() == next);
        });
    });
}

bool has_barrier(const BasicBlock* block) {
    return any_of(*block, is_barrier);
}

BlockSet reached(ArrayRef<BasicBlock*> first, function_ref<bool(BasicBlock*)> stops) {
    BlockSet found;
    for (SmallVector<BasicBlock*> next(first); !next.empty();) {
        BasicBlock* block = next.pop_back_val();
        if (!stops(block) && found.insert(block).second) append_range(next, successors(block));
    }
    return found;
}

Value* call_math(IRBuilder<>& builder, const CallInst& original, Type* result,
                 ArrayRef<Value*> arguments) {
    std::string name = callee_name(&original).str();
    const std::string suffix = ".v" + std::to_string(component_count(original.getType()));
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
    if (result->isVectorTy()) name += ".v" + std::to_string(component_count(result));
    SmallVector<Type*> types;
    for (const Value* argument : arguments) types.push_back(argument->getType());
    const AttributeList attributes = AttributeList::get(
        builder.getContext(), original.getCalledFunction()->getAttributes().getFnAttrs(), {}, {});
    const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        name, FunctionType::get(result, types, false), attributes);
    CallInst* call = builder.CreateCall(callee, arguments);
    if (isa<FPMathOperator>(call)) call->copyFastMathFlags(&original);
    return call;
}

bool acts_for_each_lane(const Instruction& instruction) {
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return true;
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && !call->doesNotAccessMemory() && !isa<MemIntrinsic>(call) && !is_barrier(*call) &&
           !callee_name(call).starts_with("yoke.hint.");
}

Shapes::Shapes(const KernelGraph& graph, Packet packet, const Specialisation& specialisation)
    : graph(graph), packet(packet), specialisation(specialisation) {
    // Shapes start out hopeful and only get worse, so this ends.
    for (bool changed = true; changed;) {
        changed = false;
        for (BasicBlock* block : graph.order()) {
            for (Instruction& instruction : *block) changed |= update(instruction);
            const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
            if (branch && !runs_once(*branch) && forks_.insert(block).second) {
                spread_divergence(block);
                changed = true;
            }
        }
    }
}

bool Shapes::runs_once(const Instruction& instruction) const {
    if (acts_for_each_lane(instruction) || callee_name(&instruction) == lane_query) return false;
    return all_of(instruction.operands(), [&](Value* value) { return of(value).is_uniform(); });
}

Layout Shapes::layout(const Instruction& access) const {
    const Shape address = of(getLoadStorePointerOperand(&access));
    if (address.is_varying) return Layout::scattered;
    if (address.stride == 0) return Layout::shared;
    Type* type = isa<LoadInst>(access) ? access.getType() : access.getOperand(0)->getType();
    const auto element_bits = static_cast<std::int64_t>(
        access.getModule()->getDataLayout().getTypeSizeInBits(type->getScalarType()));
    const std::int64_t step_bits = std::abs(address.stride) * 8;
    const std::int64_t bits = element_bits * component_count(type);
    if (element_bits < 8 || !isPowerOf2_64(element_bits) || step_bits % element_bits != 0 ||
        step_bits < bits || step_bits > max_interleaving * bits) {
        return Layout::scattered;
    }
    return step_bits == bits ? Layout::contiguous : Layout::interleaved;
}

bool Shapes::update(Instruction& instruction) {
    if (instruction.getType()->isVoidTy()) return false;
    const auto known = shapes_.find(&instruction);
    if (known == shapes_.end()) {
        const Shape shape = derive(instruction);
        shapes_[&instruction] = shape;
        return true;
    }
    const Shape before = known->second;
    if (!before.is_varying) known->second = meet(before, derive(instruction));
    return known->second != before;
}

Shape Shapes::derive(Instruction& instruction) const {
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) return merge(*phi);
    if (is_query(&instruction, local_id_name, packet.axis)) return {.stride = 1};
    if (runs_once(instruction)) return {};
    IRBuilder<> nowhere(instruction.getContext());
    const auto placeholder = [&](Value* value) -> std::optional<Progression> {
        const Shape shape = of(value);
        if (shape.is_varying) return {};
        Type* type = base_type(value->getType(), shape.stride);
        return Progression{
            isa<ConstantInt>(value) ? value : PoisonValue::get(type), shape.stride, shape.exactness,
            shape.is_guess ? PoisonValue::get(nowhere.getInt1Ty()) : nullptr, shape.is_doubtful};
    };
    const auto result =
        derive_progression(instruction, {packet, specialisation, placeholder}, nowhere);
    if (!result) return varying;
    return {.is_guess = result->holds != nullptr,
            .is_doubtful = result->is_doubtful,
            .stride = result->stride,
            .exactness = result->exactness};
}

Shape Shapes::merge(const PHINode& phi) const {
    if (joins_.contains(phi.getParent())) return varying;
    std::optional<Shape> merged;
    for (const Value* value : phi.incoming_values()) {
        if (isa<UndefValue>(value) || (isa<Instruction>(value) && !shapes_.count(value))) continue;
        merged = merged ? meet(*merged, of(value)) : of(value);
    }
    return merged.value_or(Shape{});
}

/// Labels each edge below the fork with the path that leads to it. Two labels meet at a join.
void Shapes::spread_divergence(BasicBlock* fork) {
    DenseMap<std::pair<const BasicBlock*, const BasicBlock*>, unsigned> labels;
    unsigned last_label = 0;
    for (BasicBlock* next : successors(fork)) labels[{fork, next}] = ++last_label;

    const auto close_loop = [&](const Loop* loop) {
        const unsigned staying = labels.lookup({loop->getLoopLatch(), loop->getHeader()});
        SmallVector<Loop::Edge> exits;
        loop->getExitEdges(exits);
        const auto splits = [&](const Loop::Edge& edge) {
            return labels.count(edge) && labels.lookup(edge) != staying;
        };
        if (none_of(exits, splits)) return;
        divergent_loops_.insert(loop);
        for (const Loop::Edge& edge : exits) {
            labels[edge] = ++last_label;
            joins_.insert(edge.second);
        }
    };

    const Loop* open_loop = graph.loops.getLoopFor(fork);
    for (BasicBlock* block : drop_begin(graph.order(), graph.position(fork) + 1)) {
        for (; open_loop && !open_loop->contains(block); open_loop = open_loop->getParentLoop()) {
            close_loop(open_loop);
        }
        unsigned label = 0;
        for (BasicBlock* previous : predecessors(block)) {
            const unsigned arriving = labels.lookup({previous, block});
            if (arriving == 0 || arriving == label) continue;
            if (label != 0) joins_.insert(block);
            label = label == 0 ? arriving : ++last_label;
        }
        if (label == 0) continue;
        for (BasicBlock* next : successors(block)) labels[{block, next}] = label;
    }
}

}  // namespace yoke::compiler::packets
