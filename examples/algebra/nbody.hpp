#pragma once

#include <yoke/algebra.hpp>

namespace examples {

using namespace yoke::algebra;

using Float4 = Vec<float, 4>;

/// A body is its position and then its mass. A force is an acceleration and then the potential.
inline Vector<Float4> nbody(const Vector<Float4>& bodies, float softening) {
    return reduce_pairs(bodies, bodies, plus, [&](auto body, auto other) {
        const auto near = rsqrt(squared_norm((other - body).xyz()) + softening);
        return append((other - body).xyz() * (other[3] * near * near * near), other[3] * near);
    });
}

}  // namespace examples
