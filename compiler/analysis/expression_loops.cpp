#include <algorithm>
#include <unordered_set>

#include "compiler/analysis/expression_graph.hpp"

namespace yoke::compiler {
namespace {

/// How many nodes may lie between a loop variable and its next value.
constexpr unsigned max_step_nodes = 256;

}  // namespace

LoopId ExpressionGraph::add_loop(LoopId parent) {
    loops_.push_back({parent, loops_[parent].depth + 1});
    return static_cast<LoopId>(loops_.size() - 1);
}

bool ExpressionGraph::encloses(LoopId outer, LoopId inner) const {
    while (loops_[inner].depth > loops_[outer].depth) inner = loops_[inner].parent;
    return inner == outer;
}

unsigned ExpressionGraph::loop_depth_of(const Node& leaf) const {
    switch (leaf.op) {
        case Op::unknown: return loops_[leaf.scope].depth;
        case Op::iteration: return loops_[leaf.immediate].depth;
        case Op::trips: return loops_[leaf.immediate].depth - 1;
        case Op::carried: return loops_[recurrence(leaf).loop].depth;
        default: return 0;
    }
}

/// Whether `judge` finds a node among those that `root` is computed from. A definition that is
/// still open counts as found.
bool ExpressionGraph::search(NodeId root, const std::function<Verdict(NodeId)>& judge) const {
    std::unordered_set<NodeId> seen;
    for (std::vector<std::optional<NodeId>> pending{root}; !pending.empty();) {
        const std::optional<NodeId> id = pending.back();
        pending.pop_back();
        if (!id) return true;
        if (!seen.insert(*id).second) continue;
        const Verdict verdict = judge(*id);
        if (verdict == Verdict::found) return true;
        if (verdict == Verdict::skip) continue;

        const Node& node = nodes_[*id];
        if (node.op == Op::trips) pending.push_back(loops_[node.immediate].continues);
        if (node.op == Op::carried) {
            const RecurrenceRecord& record = recurrence(node);
            pending.emplace_back(record.first);
            pending.push_back(record.closed_form ? record.closed_form : record.next);
        }
        pending.insert(pending.end(), node.operands.begin(),
                       node.operands.begin() + operand_count(node.op));
    }
    return false;
}

bool ExpressionGraph::varies(NodeId value, LoopId loop) const {
    const auto found_if = [](bool found) { return found ? Verdict::found : Verdict::skip; };
    return search(value, [&](NodeId id) {
        if (shapes_[id].loop_depth < loops_[loop].depth) return Verdict::skip;
        const Node& node = nodes_[id];
        switch (node.op) {
            case Op::unknown: return found_if(encloses(loop, node.scope));
            case Op::iteration: return found_if(node.immediate == loop);
            case Op::trips:
                return encloses(loop, static_cast<LoopId>(node.immediate)) ? Verdict::descend
                                                                           : Verdict::skip;
            case Op::carried:
                if (recurrence(node).closed_form) return Verdict::descend;
                return found_if(encloses(loop, recurrence(node).loop));
            default: return Verdict::descend;
        }
    });
}

bool ExpressionGraph::depends_on_data(NodeId value) const {
    return search(value, [&](NodeId id) {
        return nodes_[id].op == Op::unknown ? Verdict::found : Verdict::descend;
    });
}

NodeId ExpressionGraph::open_recurrence(LoopId loop, NodeId first) {
    recurrences_.push_back({loop, first});
    return leaf(Op::carried, recurrences_.size() - 1, width(first));
}

NodeId ExpressionGraph::close_recurrence(NodeId carried, NodeId next) {
    unsigned budget = max_step_nodes;
    const std::optional<NodeId> step = step_between(carried, next, budget);
    RecurrenceRecord& record = recurrences_[nodes_[carried].immediate];
    record.next = next;
    if (!step) return carried;
    const NodeId iteration = truncate(leaf(Op::iteration, record.loop), width(carried));
    record.closed_form = binary(Op::add, record.first, binary(Op::mul, iteration, *step));
    return *record.closed_form;
}

/// `next - carried`, if that is the same in every iteration that is followed by another.
std::optional<NodeId> ExpressionGraph::step_between(NodeId carried, NodeId next, unsigned& budget) {
    if (next == carried) return constant(0, width(carried));
    if (budget == 0) return std::nullopt;
    --budget;
    const LoopId loop = recurrence(nodes_[carried]).loop;
    const Node node = nodes_[next];
    auto [first, second, third] = node.operands;
    if (node.op == Op::add || node.op == Op::sub) {
        if (node.op == Op::add && !varies(first, loop)) std::swap(first, second);
        if (varies(second, loop)) return std::nullopt;
        const std::optional<NodeId> step = step_between(carried, first, budget);
        return step ? std::optional(binary(node.op, *step, second)) : std::nullopt;
    }
    if (node.op != Op::select) return std::nullopt;

    const std::vector<NodeId> facts = conjuncts(loops_[loop].continues.value_or(boolean(true)));
    if (std::ranges::count(facts, first) > 0) return step_between(carried, second, budget);
    if (std::ranges::count(facts, negation(first)) > 0) return step_between(carried, third, budget);
    const std::optional<NodeId> if_true = step_between(carried, second, budget);
    const std::optional<NodeId> if_false = step_between(carried, third, budget);
    if (!if_true || !if_false || (if_true != if_false && varies(first, loop))) return std::nullopt;
    return select(first, *if_true, *if_false);
}

NodeId ExpressionGraph::after(LoopId loop, NodeId value) {
    if (shapes_[value].loop_depth < loops_[loop].depth) return value;
    if (const auto known = final_values_.find({loop, value}); known != final_values_.end()) {
        return known->second;
    }
    Node node = nodes_[value];
    auto& [first, second, third] = node.operands;
    const unsigned count = operand_count(node.op);
    for (unsigned index = 0; index < count; ++index) {
        node.operands[index] = after(loop, node.operands[index]);
    }
    return final_values_[{loop, value}] = count == 0   ? leaf_after(loop, value)
                                          : count == 1 ? resize(first, node.width, node.op)
                                          : count == 2 ? binary(node.op, first, second)
                                                       : select(first, second, third);
}

NodeId ExpressionGraph::leaf_after(LoopId loop, NodeId value) {
    const Node node = nodes_[value];
    if (node.op == Op::iteration && node.immediate == loop) return leaf(Op::trips, loop);
    if (node.op == Op::carried && recurrence(node).closed_form) {
        return after(loop, *recurrence(node).closed_form);
    }
    return varies(value, loop) ? unknown(node.width, loops_[loop].parent) : value;
}

}  // namespace yoke::compiler
