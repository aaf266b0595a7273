#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/analysis/expression_graph.hpp"

namespace yoke::compiler {

class Translator;

/// Where an `unknown` node's value is loaded from.
struct BufferLoad {
    std::uint32_t argument = 0;
    NodeId offset = 0;
    bool is_in_record = false;  ///< It lies among a large structure's other fields.
};

/// Finds what loads from the buffers that a kernel never writes say of its loops and addresses.
class IndexLoads {
public:
    IndexLoads(Translator& translator, std::set<std::uint32_t> written_arguments);

    /// Whether one of the loop's tests holds a counter against a bound that nothing can move.
    bool is_counted(LoopId loop) { return !counting_tests(loop).empty(); }

    /// Chooses the loads whose bounds could narrow the access.
    void choose_for(const Access& access);
    /// Chooses every load in the value. False if anything else in it is unknown.
    bool choose_all_in(NodeId value);

    /// By `unknown` node.
    const std::map<NodeId, BufferLoad>& chosen() const { return chosen_; }

private:
    std::optional<BufferLoad> load_of(NodeId id);
    std::vector<NodeId> inputs_of(NodeId id) const;
    bool is_invariant(NodeId value, LoopId loop);
    bool is_uniform(NodeId value);
    bool progresses(NodeId value, LoopId loop);
    std::vector<NodeId> comparisons_in(NodeId condition);
    const std::vector<NodeId>& counting_tests(LoopId loop);
    bool is_small(const Node& node) const;
    void choose_in_address(NodeId value);
    void choose_in_guard(NodeId guard);

    Translator& translator_;
    ExpressionGraph& graph_;
    std::set<std::uint32_t> written_;
    std::map<LoopId, std::vector<NodeId>> counting_tests_;
    std::map<NodeId, bool> is_uniform_;
    std::set<NodeId> visited_;
    std::set<NodeId> visited_guards_;
    std::map<NodeId, BufferLoad> chosen_;
};

}  // namespace yoke::compiler
