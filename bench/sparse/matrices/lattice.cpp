#include "bench/sparse/matrices/lattice.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace yoke::bench::spmv {
namespace {

using Site = std::array<int32_t, 4>;

int32_t parity_of(const Site& site) {
    return (site[0] + site[1] + site[2] + site[3]) % 2;
}

int32_t number_of(const Site& site, int32_t side) {
    const int32_t plain = ((site[3] * side + site[2]) * side + site[1]) * side + site[0];
    return (parity_of(site) * side * side * side * side + plain) / 2;
}

Site site_of(int32_t number, int32_t side) {
    const int32_t half = side * side * side * side / 2;
    const int32_t plain = number % half * 2;
    Site site{plain % side, plain / side % side, plain / side / side % side,
              plain / side / side / side};
    if (parity_of(site) != number / half) ++site[0];
    return site;
}

}  // namespace

Pattern dense_pattern(int32_t side) {
    return build_pattern(side, side, [&](int32_t, Columns& columns) {
        columns.resize(side);
        std::iota(columns.begin(), columns.end(), 0);
    });
}

Pattern stencil_pattern(int32_t side, bool has_corners) {
    const int32_t rows = side * side * side;
    return build_pattern(rows, rows, [&](int32_t row, Columns& columns) {
        const int32_t x = row % side;
        const int32_t y = row / side % side;
        const int32_t z = row / side / side;
        for (int32_t k = std::max(z - 1, 0); k < std::min(z + 2, side); ++k) {
            for (int32_t j = std::max(y - 1, 0); j < std::min(y + 2, side); ++j) {
                for (int32_t i = std::max(x - 1, 0); i < std::min(x + 2, side); ++i) {
                    if (has_corners || (i != x) + (j != y) + (k != z) <= 1)
                        columns.push_back((k * side + j) * side + i);
                }
            }
        }
    });
}

Pattern quark_pattern(int32_t side) {
    const int32_t rows = 12 * side * side * side * side;
    return build_pattern(rows, rows, [&](int32_t row, Columns& columns) {
        const Site site = site_of(row / 12, side);
        const int32_t spin = row % 12 / 3;
        const auto couple = [&](size_t axis, int32_t step, int32_t other_spin) {
            Site other = site;
            other[axis] = (other[axis] + step + side) % side;
            for (int32_t colour = 0; colour < 3; ++colour)
                columns.push_back(12 * number_of(other, side) + 3 * other_spin + colour);
        };
        // In the Dirac basis each spatial projector mixes two spins, and the temporal one is
        // diagonal, keeping a spin in one direction only.
        for (size_t axis = 0; axis < 3; ++axis) {
            for (const int32_t step : {-1, 1}) {
                couple(axis, step, spin);
                couple(axis, step, axis == 2 ? spin ^ 2 : 3 - spin);
            }
        }
        couple(3, spin < 2 ? -1 : 1, spin);
        std::ranges::sort(columns);
    });
}

Pattern epidemic_pattern(int32_t side) {
    const auto state = [](int32_t line, int32_t place) { return line * (line + 1) / 2 + place; };
    return build_pattern(state(side, 0), state(side, 0), [&](int32_t row, Columns& columns) {
        const auto line = static_cast<int32_t>((std::sqrt(8.0 * row + 1) - 1) / 2);
        const int32_t place = row - state(line, 0);
        if (place > 0) columns.push_back(state(line - 1, place - 1));
        columns.push_back(row);
        if (place < line) columns.push_back(row + 1);
        if (line + 1 < side) columns.push_back(state(line + 1, place));
    });
}

}  // namespace yoke::bench::spmv
