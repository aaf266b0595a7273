#pragma once

#include <yoke/algebra.hpp>

namespace examples {

using namespace yoke::algebra;

/// The ranks sum to 1. A page with no links passes its rank to all.
inline Vector<float> pagerank(const SparseMatrix<float>& links, float damping, float tolerance) {
    const float share = 1.0F / links.rows();
    const auto weights = reduce_rows(links, plus);
    Vector<float> ranks = filled(links.rows(), 1, share);
    for (int round = 0; round < 1000; ++round) {
        const auto passed = product(links.transposed(), where(weights > 0, ranks / weights, 0));
        const auto stranded = sum(where(weights > 0, 0, ranks));
        const auto next = damping * (passed + stranded * share) + (1 - damping) * share;
        const auto change = sum(abs(next - ranks));
        evaluate(next, change);
        ranks = next;
        if (change.value() < tolerance) break;
    }
    return ranks;
}

}  // namespace examples
