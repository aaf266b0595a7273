#pragma once

#include <yoke/algebra.hpp>

namespace examples {

using namespace yoke::algebra;

constexpr int unreached = infinity<int>;

/// Each node's number of edges from the root. Row i of the graph has the edges that leave i.
inline Vector<int> bfs(const SparseMatrix<bool>& graph, int root) {
    const auto start =
        generate(graph.rows(), [&](auto i) { return select(i == root, 0, unreached); });
    return fixed_point(start, [&](const Vector<int>& levels, int level) {
        const auto next = product(graph.transposed(), levels == level, or_and, levels == unreached);
        return where(next, level + 1, levels);
    });
}

}  // namespace examples
