#include "compiler/analysis/model_export.hpp"

#include <unordered_map>

namespace yoke::compiler {
namespace {

class Exporter {
public:
    Exporter(const ExpressionGraph& graph, const std::map<NodeId, BufferLoad>& elements)
        : graph_(graph), elements_(elements) {}

    AccessModel run(const std::vector<Access>& accesses, const std::vector<Access>& stated) && {
        for (const Access& source : accesses) model_.accesses.push_back(access(source));
        for (const Access& source : stated) model_.stated.push_back(access(source));
        while (finish_loop() || finish_recurrence()) {
        }
        return std::move(model_);
    }

private:
    Access access(Access exported) {
        exported.loop = loop(exported.loop);
        exported.guard = node(exported.guard);
        exported.offset = node(exported.offset);
        return exported;
    }

    // Loops and recurrences refer to nodes that refer to them, so their own nodes are filled in
    // last.
    bool finish_loop() {
        if (finished_loops_ == model_.loops.size()) return false;
        const ExpressionGraph::LoopRecord& record = graph_.loop(source_loops_[finished_loops_]);
        const NodeId entered = node(record.entered.value());
        const NodeId continues = node(record.continues.value());
        Loop& exported = model_.loops[finished_loops_++];
        exported.entered = entered;
        exported.continues = continues;
        return true;
    }

    bool finish_recurrence() {
        if (finished_recurrences_ == model_.recurrences.size()) return false;
        Recurrence recurrence = model_.recurrences[finished_recurrences_];
        recurrence.first = node(recurrence.first);
        recurrence.next = node(recurrence.next);
        model_.recurrences[finished_recurrences_++] = recurrence;
        return true;
    }

    LoopId loop(LoopId source) {
        if (const auto known = loops_.find(source); known != loops_.end()) return known->second;
        const LoopId parent = loop(graph_.loop(source).parent);
        model_.loops.push_back({parent});
        source_loops_.push_back(source);
        return loops_[source] = static_cast<LoopId>(model_.loops.size() - 1);
    }

    NodeId node(NodeId source) {
        if (const auto known = nodes_.find(source); known != nodes_.end()) return known->second;
        Node exported = graph_[source];
        if (exported.op == Op::carried && graph_.recurrence(exported).closed_form) {
            return node(*graph_.recurrence(exported).closed_form);
        }
        rename_loops(source, exported);
        if (const auto load = elements_.find(source); load != elements_.end()) {
            exported.op = Op::element;
            exported.immediate = load->second.argument;
            exported.operands[0] = load->second.offset;
        }
        for (unsigned index = 0; index < operand_count(exported.op); ++index) {
            exported.operands[index] = node(exported.operands[index]);
            // The scopes enclose one another, and inner loops have higher numbers.
            exported.scope = std::max(exported.scope, model_.nodes[exported.operands[index]].scope);
        }
        model_.nodes.push_back(exported);
        return nodes_[source] = static_cast<NodeId>(model_.nodes.size() - 1);
    }

    void rename_loops(NodeId source, Node& leaf) {
        if (leaf.op == Op::unknown) {
            leaf.scope = loop(leaf.scope);
        } else if (leaf.op == Op::iteration) {
            leaf.immediate = leaf.scope = loop(static_cast<LoopId>(leaf.immediate));
        } else if (leaf.op == Op::trips) {
            LoopId scope = graph_.loop(static_cast<LoopId>(leaf.immediate)).parent;
            while (scope != kernel_body && !graph_.varies(source, scope)) {
                scope = graph_.loop(scope).parent;
            }
            leaf.scope = loop(scope);
            leaf.immediate = loop(static_cast<LoopId>(leaf.immediate));
        } else if (leaf.op == Op::carried) {
            export_recurrence(source, leaf);
        }
    }

    /// Following a recurrence step by step is of use only when data has no part in it.
    void export_recurrence(NodeId source, Node& carried) {
        const ExpressionGraph::RecurrenceRecord& record = graph_.recurrence(carried);
        carried.scope = loop(record.loop);
        if (graph_.depends_on_data(source)) {
            carried.op = Op::unknown;
            return;
        }
        carried.immediate = model_.recurrences.size();
        model_.recurrences.push_back({carried.scope, record.first, record.next.value()});
    }

    const ExpressionGraph& graph_;
    const std::map<NodeId, BufferLoad>& elements_;
    AccessModel model_;
    std::unordered_map<NodeId, NodeId> nodes_;
    std::unordered_map<LoopId, LoopId> loops_{{kernel_body, kernel_body}};
    std::vector<LoopId> source_loops_{kernel_body};
    std::size_t finished_loops_ = 1;
    std::size_t finished_recurrences_ = 0;
};

}  // namespace

AccessModel export_model(const ExpressionGraph& graph, const std::vector<Access>& accesses,
                         const std::vector<Access>& stated,
                         const std::map<NodeId, BufferLoad>& elements) {
    return Exporter(graph, elements).run(accesses, stated);
}

}  // namespace yoke::compiler
