#pragma once

#include <vector>

#include "compiler/analysis/expression_graph.hpp"
#include "compiler/analysis/index_loads.hpp"

namespace yoke::compiler {

/// The accesses, with just the nodes and loops of `graph` that they need.
AccessModel export_model(const ExpressionGraph& graph, const std::vector<Access>& accesses,
                         const std::vector<Access>& stated = {},
                         const std::map<NodeId, BufferLoad>& elements = {});

}  // namespace yoke::compiler
