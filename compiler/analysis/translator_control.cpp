// Within one iteration of a loop, and with inner loops taken as single steps, control flow has no
// cycles. So whether a block runs, and which value a phi takes, are plain expressions.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopIterator.h>

#include "compiler/analysis/translator.hpp"

namespace yoke::compiler {

Translator::Translator(llvm::Function& kernel, ExpressionGraph& graph)
    : kernel_(kernel), graph_(graph), dominators_(kernel), loops_(dominators_) {
    llvm::ReversePostOrderTraversal<const llvm::Function*> order(&kernel);
    structured_ = !llvm::containsIrreducibleCFG<const Block*>(order, loops_) &&
                  std::ranges::all_of(loops_.getLoopsInPreorder(), [](const llvm::Loop* loop) {
                      return loop->isLoopSimplifyForm();
                  });
}

const llvm::Loop* Translator::loop_around(const Block& block) const {
    return structured_ ? loops_.getLoopFor(&block) : nullptr;
}

LoopId Translator::id_of(const llvm::Loop* loop) {
    if (!loop) return kernel_body;
    if (const auto known = loop_ids_.find(loop); known != loop_ids_.end()) return known->second;
    const LoopId id = graph_.add_loop(id_of(loop->getParentLoop()));
    return loop_ids_[loop] = id;
}

/// The loop's id, once the graph knows when it is entered and goes round. That may describe inner
/// loops that can leave it, so it must not wait on its parent.
LoopId Translator::described(const llvm::Loop* loop) {
    const LoopId id = id_of(loop);
    if (!loop || graph_.loop(id).continues) return id;
    const NodeId entered = guard_of(*loop->getLoopPreheader());
    const Block& latch = *loop->getLoopLatch();
    const NodeId at_latch = guard_of(latch);
    const NodeId continues = graph_.both(at_latch, branch_condition(latch, *loop->getHeader()));
    graph_.loop(id).entered = entered;
    graph_.loop(id).continues = continues;
    return id;
}

LoopId Translator::loop_of(const Block& block) {
    const llvm::Loop* loop = loop_around(block);
    if (loop) loop_of(*loop->getLoopPreheader());
    return described(loop);
}

NodeId Translator::unknown(unsigned width, const Block& place) {
    return graph_.unknown(width, id_of(loop_around(place)));
}

NodeId Translator::guard_of(const Block& block) {
    if (!structured_) return unknown(1, block);
    const llvm::Loop* loop = loop_around(block);
    return path(loop ? *loop->getHeader() : kernel_.getEntryBlock(), block);
}

/// The nearest dominator in the block's own loop, of which the block is not the header.
const llvm::BasicBlock& Translator::outer_dominator(const Block& block) const {
    const Block* dominator = dominators_.getNode(&block)->getIDom()->getBlock();
    while (loop_around(*dominator) != loop_around(block)) {
        dominator = loop_around(*dominator)->getLoopPreheader();
    }
    return *dominator;
}

/// Whether an iteration that runs `earlier` must go on to run `block`. Inner loops are taken to
/// end.
bool Translator::always_follows(const Block& earlier, const Block& block) const {
    const llvm::Loop* loop = loop_around(block);
    llvm::SmallPtrSet<const Block*, 16> seen{&block};
    for (std::vector pending{&earlier}; !pending.empty();) {
        const Block* current = pending.back();
        pending.pop_back();
        if (llvm::isa<llvm::ReturnInst>(current->getTerminator())) return false;
        for (const Block* next : llvm::successors(current)) {
            if (llvm::isa<llvm::UnreachableInst>(next->front())) continue;
            if (loop && (next == loop->getHeader() || !loop->contains(next))) return false;
            if (seen.insert(next).second) pending.push_back(next);
        }
    }
    return true;
}

/// Whether the block runs, given that its outer dominator does.
NodeId Translator::local_condition(const Block& block) {
    if (const auto known = local_conditions_.find(&block); known != local_conditions_.end()) {
        return known->second;
    }
    NodeId condition = graph_.boolean(true);
    if (!loops_.isLoopHeader(&block) && !always_follows(outer_dominator(block), block)) {
        std::vector<NodeId> ways;
        for (const Block* from : llvm::predecessors(&block)) {
            ways.push_back(edge_condition(*from, block));
        }
        condition = graph_.any_of(ways);
    }
    return local_conditions_[&block] = condition;
}

/// Whether the block runs, given that `top`, a dominator in the same loop, does.
NodeId Translator::path(const Block& top, const Block& block) {
    std::vector<const Block*> chain;
    for (const Block* link = &block; link != &top; link = &outer_dominator(*link)) {
        chain.push_back(link);
    }
    NodeId condition = graph_.boolean(true);
    for (const Block* link : llvm::reverse(chain)) {
        condition = graph_.both(condition, local_condition(*link));
    }
    return condition;
}

NodeId Translator::branch_condition(const Block& from, const Block& to) {
    if (from.getUniqueSuccessor()) return graph_.boolean(true);
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(from.getTerminator())) {
        const NodeId condition = integer(*branch->getCondition(), from);
        return branch->getSuccessor(0) == &to ? condition : graph_.negation(condition);
    }
    const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(from.getTerminator());
    if (!choice) return unknown(1, from);
    const NodeId selector = integer(*choice->getCondition(), from);
    const bool is_default = choice->getDefaultDest() == &to;
    std::vector<NodeId> matches;
    for (const auto& option : choice->cases()) {
        if ((option.getCaseSuccessor() == &to) == is_default) continue;
        matches.push_back(
            graph_.binary(Op::equal, selector, integer(*option.getCaseValue(), from)));
    }
    return is_default ? graph_.negation(graph_.any_of(matches)) : graph_.any_of(matches);
}

/// Whether `to` is reached from `from`, given that its outer dominator runs.
NodeId Translator::edge_condition(const Block& from, const Block& to) {
    NodeId condition = branch_condition(from, to);
    const Block* block = &from;
    while (loop_around(*block) != loop_around(to)) {
        const llvm::Loop* left = loop_around(*block);
        condition = graph_.both(guard_of(*block), condition);
        condition = graph_.after(described(left), condition);
        block = left->getLoopPreheader();
    }
    return graph_.both(path(outer_dominator(to), *block), condition);
}

std::optional<NodeId> Translator::phi(const llvm::PHINode& source, Lane lane) {
    if (!structured_) return std::nullopt;
    const Block& block = *source.getParent();
    if (loops_.isLoopHeader(&block)) return loop_phi(source, lane);

    std::optional<NodeId> result;
    for (const Block* from : source.blocks()) {
        NodeId incoming = value(*source.getIncomingValueForBlock(from), lane, *from);
        for (const llvm::Loop* left = loop_around(*from); left != loop_around(block);
             left = left->getParentLoop()) {
            incoming = graph_.after(described(left), incoming);
        }
        const bool is_settled = !result || result == incoming;
        result =
            is_settled ? incoming : graph_.select(edge_condition(*from, block), incoming, *result);
    }
    return result;
}

NodeId Translator::loop_phi(const llvm::PHINode& source, Lane lane) {
    const llvm::Loop& loop = *loop_around(*source.getParent());
    const auto incoming = [&](const Block* from) {
        return value(*source.getIncomingValueForBlock(from), lane, *from);
    };
    const NodeId first = incoming(loop.getLoopPreheader());
    // An outer loop's variable may have led back to this one.
    if (const auto known = values_.find({&source, lane}); known != values_.end()) {
        return known->second;
    }
    const NodeId carried = graph_.open_recurrence(id_of(&loop), first);
    values_[{&source, lane}] = carried;
    const NodeId next = incoming(loop.getLoopLatch());
    described(&loop);
    return graph_.close_recurrence(carried, next);
}

}  // namespace yoke::compiler
