#pragma once

#include <cmath>
#include <functional>

#include "bench/harness/job.hpp"

namespace yoke::bench {

/// What an element should be. NaN matches nothing.
struct Expected {
    Expected(double value, double tolerance = 0) : value(value), tolerance(tolerance) {}

    double value;
    double tolerance;
};

/// Allows an error of `precision`, relative to the value where that is above 1.
inline Expected near(double value, double precision) {
    return {value, precision * std::fmax(1.0, std::fabs(value))};
}

/// Gives the expected value at an index. It is called from several threads.
using Reference = std::function<Expected(size_t)>;

/// Throws unless every result matches. For float, uint32_t and uint8_t.
template <class T>
void check_all(Array<T> array, const Reference& reference);

/// For costly references: throws if any result is still poison or NaN, or if the first, the last or
/// one of `samples` seeded picks does not match. An array no longer than that is checked in full.
template <class T>
void check_sample(Array<T> array, size_t samples, const Reference& reference);

}  // namespace yoke::bench
