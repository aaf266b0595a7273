#pragma once

#include "algebra/planning/graph.hpp"

namespace yoke::algebra {

/// Which index of its task one of a vertex's own stands for.
enum class TaskIndex { zero, row, column, inner };

/// A vertex that a task stores on its way, since it computes each element once.
struct SideResult {
    VertexId vertex;
    TaskIndex row;
    TaskIndex column;

    bool is_in_loop() const { return row == TaskIndex::inner || column == TaskIndex::inner; }
};

/// A stored factor of a plain product.
struct Factor {
    VertexId vertex = no_vertex;
    bool is_transposed = false;
};

/// The vertices that are computed together.
struct Task {
    enum class Doer { kernels, blas, sparse };

    VertexId head;  ///< The result, whose elements the work-items stand for.
    /// The reduction that shapes the kernel: the head, or one that it is an element-wise map of.
    VertexId loop = no_vertex;
    std::vector<SideResult> sides;
    std::vector<VertexId> fused;  ///< All that it computes, the head first.
    std::vector<VertexId> reads;  ///< The stored vertices.

    Doer doer = Doer::kernels;
    std::array<Factor, 2> factors;  ///< A sparse product has only the second.

    std::vector<VertexId> writes() const {
        std::vector<VertexId> all{head};
        for (const SideResult& side : sides) all.push_back(side.vertex);
        return all;
    }
};

}  // namespace yoke::algebra
