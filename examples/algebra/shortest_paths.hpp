#pragma once

#include <yoke/algebra.hpp>

namespace examples {

using namespace yoke::algebra;

/// Bellman and Ford's distances from the root. A negative cycle throws Error.
inline Vector<float> shortest_paths(const SparseMatrix<float>& lengths, int root) {
    const auto start =
        generate(lengths.rows(), [&](auto i) { return select(i == root, 0.0F, infinity<float>); });
    const auto relax = [&](const Vector<float>& distances, int) {
        return min(distances, product(lengths.transposed(), distances, min_plus));
    };
    return fixed_point(start, relax, static_cast<int>(lengths.rows()));
}

/// The distance between every two nodes. Each squaring doubles the edges that a path may have.
inline Matrix<float> all_shortest_paths(const SparseMatrix<float>& lengths) {
    const Index n = lengths.rows();
    const auto is_diagonal = generate(n, n, [](auto i, auto j) { return i == j; });
    Matrix<float> distances = where(is_diagonal, 0, lengths.dense(minimum));
    for (Index edges = 1; edges < n - 1; edges *= 2) {
        distances = product(distances, distances, min_plus);
        evaluate(distances);
    }
    return distances;
}

}  // namespace examples
