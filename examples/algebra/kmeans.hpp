#pragma once

#include <yoke/algebra.hpp>

namespace examples {

using namespace yoke::algebra;

/// Lloyd's algorithm on points that are rows. It moves the centres, and returns each point's label.
/// The means are taken in the type Sum.
template <class Sum = float>
Vector<int> kmeans(const Matrix<float>& points, Matrix<float>& centres, int rounds) {
    Vector<int> labels;
    for (int round = 0; round < rounds; ++round) {
        labels = arg_min_rows(product(points, centres.transposed(), squared_distance));
        const auto sums = reduce_by_key(labels, centres.rows(), cast<Sum>(points), plus);
        const auto sizes = reduce_by_key(labels, centres.rows(), filled<Sum>(1, 1, 1), plus);
        centres = where(sizes > 0, cast<float>(sums / sizes), centres);
        evaluate(labels, centres);
    }
    return labels;
}

}  // namespace examples
