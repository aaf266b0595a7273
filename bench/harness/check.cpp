#include "bench/harness/check.hpp"

#include <limits>
#include <sstream>
#include <stdexcept>

namespace yoke::bench {
namespace {

void check_element(size_t index, double actual, const Expected& expected) {
    if (std::fabs(actual - expected.value) <= expected.tolerance) return;
    std::ostringstream message;
    message.precision(10);
    message << "wrong result: element " << index << " is " << actual << ", not " << expected.value;
    if (expected.tolerance != 0) message << " within " << expected.tolerance;
    throw std::runtime_error(message.str());
}

bool is_poison(float value) {
    return std::isnan(value);
}

bool is_poison(uint32_t value) {
    return value == std::numeric_limits<uint32_t>::max();
}

}  // namespace

template <class T>
void check_all(Array<T> array, const Reference& reference) {
    const auto check = [&](size_t i) { check_element(i, array.result[i], reference(i)); };
    parallel_for(array.count, check, 256);
}

template <class T>
void check_sample(Array<T> array, size_t samples, const Reference& reference) {
    if (array.count <= samples) return check_all(array, reference);
    const auto check = [&](size_t i) { check_element(i, array.result[i], reference(i)); };
    parallel_for(array.count, [&](size_t i) {
        if (i == 0 || i + 1 == array.count || is_poison(array.result[i])) check(i);
    });
    const auto check_pick = [&](size_t pick) { check(random_bits(0, pick) % array.count); };
    parallel_for(samples, check_pick, 16);
}

template void check_all(Array<float>, const Reference&);
template void check_all(Array<uint32_t>, const Reference&);
template void check_all(Array<uint8_t>, const Reference&);
template void check_sample(Array<float>, size_t, const Reference&);
template void check_sample(Array<uint32_t>, size_t, const Reference&);

}  // namespace yoke::bench
