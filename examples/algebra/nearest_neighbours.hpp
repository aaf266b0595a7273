#pragma once

#include <yoke/algebra.hpp>

namespace examples {

using namespace yoke::algebra;

/// For each query, the indices of the `count` nearest points, nearest first. Both are rows.
inline Matrix<int> nearest_neighbours(const Matrix<float>& queries, const Matrix<float>& points,
                                      Index count) {
    const auto distances = product(queries, points.transposed(), squared_distance);
    return sorted_order_rows(distances).slice({0, queries.rows()}, {0, count});
}

}  // namespace examples
