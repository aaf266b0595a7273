#pragma once

#include "algebra/graph/node.hpp"

namespace yoke::algebra {

/// A place in a Graph.
using VertexId = int;
inline constexpr VertexId no_vertex = -1;

struct Vertex {
    Array node;
    std::vector<VertexId> inputs;  ///< One for each of the recipe's.
    bool is_result = false;
    /// Other nodes with the same recipe and inputs.
    std::vector<Array> twins;
};

/// What some results depend on, as far as the stored matrices, with equal parts as one.
struct Graph {
    explicit Graph(std::span<const Array> results);

    const Node& node(VertexId id) const { return *vertices[id].node; }
    const Recipe& recipe(VertexId id) const { return node(id).recipe; }

    std::vector<Vertex> vertices;  ///< Inputs come first.
    /// Graphs with one signature differ only in their data and arguments, so one plan serves them.
    std::string signature;
};

}  // namespace yoke::algebra
