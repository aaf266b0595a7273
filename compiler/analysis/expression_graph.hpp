#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "compiler/summary/access_model.hpp"

namespace yoke::compiler {

/// Thrown when a kernel's expressions pass the limits on size or nesting.
struct KernelTooLarge {};

/// The nodes of an access model while it is being built. Equal expressions share one node, and
/// simple ones are folded as they are made.
///
/// Only `unknown` nodes have a scope here. The others get theirs when the model is exported.
class ExpressionGraph {
public:
    struct LoopRecord {
        LoopId parent = kernel_body;
        unsigned depth = 0;
        std::optional<NodeId> entered;
        std::optional<NodeId> continues;
    };
    struct RecurrenceRecord {
        LoopId loop = kernel_body;
        NodeId first = 0;
        std::optional<NodeId> next;
        std::optional<NodeId> closed_form;
    };

    /// A copy, since making a node moves the others.
    Node operator[](NodeId id) const { return nodes_[id]; }
    unsigned width(NodeId id) const { return nodes_[id].width; }
    unsigned height(NodeId id) const { return shapes_[id].height; }
    std::optional<std::uint64_t> constant_of(NodeId id) const;

    NodeId constant(std::uint64_t value, unsigned width = 64);
    NodeId boolean(bool value) { return constant(value ? 1 : 0, 1); }
    NodeId leaf(Op op, std::uint64_t immediate, unsigned width = 64);
    /// A new node on every call.
    NodeId unknown(unsigned width, LoopId scope);
    NodeId binary(Op op, NodeId left, NodeId right);
    /// Truncates, or extends with `extension`.
    NodeId resize(NodeId value, unsigned width, Op extension);
    NodeId select(NodeId condition, NodeId if_true, NodeId if_false);

    NodeId negation(NodeId condition) { return binary(Op::bit_xor, condition, boolean(true)); }
    NodeId both(NodeId left, NodeId right) { return binary(Op::bit_and, left, right); }
    NodeId any_of(const std::vector<NodeId>& conditions);
    /// The same disjunction, with `a && b` and `a && !b` joined into `a`.
    std::vector<NodeId> join_complements(const std::vector<NodeId>& conditions);
    std::vector<NodeId> conjuncts(NodeId condition);

    LoopId add_loop(LoopId parent);
    LoopRecord& loop(LoopId id) { return loops_[id]; }
    const LoopRecord& loop(LoopId id) const { return loops_[id]; }
    const RecurrenceRecord& recurrence(const Node& carried) const {
        return recurrences_[carried.immediate];
    }

    /// A loop variable whose next value will be given later, since that refers to the variable.
    NodeId open_recurrence(LoopId loop, NodeId first);
    /// Returns the variable, as `first + step * iteration` if it has a fixed step.
    NodeId close_recurrence(NodeId carried, NodeId next);

    /// What a value inside the loop was in the last iteration.
    NodeId after(LoopId loop, NodeId value);
    /// Whether the value may differ between iterations of the loop.
    bool varies(NodeId value, LoopId loop) const;
    /// Whether the value is computed from an `unknown` node.
    bool depends_on_data(NodeId value) const;

private:
    struct Shape {
        unsigned height = 0;
        unsigned loop_depth = 0;  ///< The value does not vary with loops nested deeper than this.
    };
    enum class Verdict { found, skip, descend };

    NodeId intern(const Node& node);
    unsigned loop_depth_of(const Node& leaf) const;
    std::optional<NodeId> fold(Op op, NodeId left, NodeId right);
    std::optional<NodeId> fold_equality(NodeId left, std::uint64_t right);
    NodeId truncate(NodeId value, unsigned width);
    std::optional<NodeId> negated_operand(NodeId condition) const;
    std::optional<NodeId> common_part(NodeId left, NodeId right);

    bool encloses(LoopId outer, LoopId inner) const;
    bool search(NodeId root, const std::function<Verdict(NodeId)>& judge) const;
    std::optional<NodeId> step_between(NodeId carried, NodeId next, unsigned& budget);
    NodeId leaf_after(LoopId loop, NodeId value);

    std::vector<Node> nodes_;
    std::vector<Shape> shapes_;
    std::map<std::tuple<Op, unsigned, std::array<NodeId, 3>, std::uint64_t>, NodeId> known_;
    std::map<std::pair<NodeId, unsigned>, NodeId> truncations_;
    std::map<std::pair<LoopId, NodeId>, NodeId> final_values_;
    std::vector<LoopRecord> loops_{LoopRecord{}};
    std::vector<RecurrenceRecord> recurrences_;
};

}  // namespace yoke::compiler
