#include "bench/sparse/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "bench/harness/parallel.hpp"
#include "bench/sparse/stopwatch.hpp"

namespace yoke::bench::spmv {
namespace {

template <class T>
Array<std::byte> generate(size_t count, const auto& element) {
    Array<std::byte> bytes(count * sizeof(T));
    auto* elements = reinterpret_cast<T*>(bytes.data());
    parallel_for(count, [&](size_t i) { elements[i] = static_cast<T>(element(i)); });
    return bytes;
}

/// Either sign, and never near zero, so that a lost entry shows.
double random_value(uint64_t seed, size_t index) {
    const double value = static_cast<double>(static_cast<int64_t>(random_bits(seed, index)));
    return value * 0x1p-63 + std::copysign(0.5, value);
}

/// Not inlined, so that no repeat of it can be dropped.
template <class T>
[[gnu::noinline]] void serial_product(const Product& a, T* y) {
    const auto* values = static_cast<const T*>(a.values);
    const auto* x = static_cast<const T*>(a.x);
    for (int32_t row = 0; row < a.rows; ++row) {
        T sum = 0;
        for (int32_t i = a.row_starts[row]; i < a.row_starts[row + 1]; ++i)
            sum += values[i] * x[a.column_indices[i]];
        y[row] = sum;
    }
}

}  // namespace

Problem::Problem(const Pattern& pattern, bool is_double)
    : product_{is_double,
               pattern.rows,
               pattern.columns,
               pattern.entries(),
               pattern.row_starts.data(),
               pattern.column_indices.data()},
      expected_(pattern.rows),
      tolerances_(pattern.rows) {
    is_double ? prepare<double>() : prepare<float>();
}

template <class T>
void Problem::prepare() {
    values_ = generate<T>(product_.entries, [](size_t i) { return random_value(1, i); });
    x_ = generate<T>(product_.columns, [](size_t i) { return random_value(2, i); });
    stale_y_ = generate<T>(product_.rows, [](size_t) { return 1e30; });
    product_.values = values_.data();
    product_.x = x_.data();
    product_.stale_y = stale_y_.data();

    std::vector<T> y(product_.rows);
    serial_seconds_ = INFINITY;
    for (int left = product_.entries < 20'000'000 ? 5 : 2; left > 0; --left) {
        const double seconds = seconds_of([&] { serial_product(product_, y.data()); });
        serial_seconds_ = std::min(serial_seconds_, seconds);
    }
    parallel_for(product_.rows, [&](size_t row) {
        // With random signs, any order of summing errs by about epsilon times the sum of the terms'
        // sizes, which are near 1. The worst-case bound would let a long row lose entries.
        const int32_t length = product_.row_starts[row + 1] - product_.row_starts[row];
        expected_[row] = y[row];
        tolerances_[row] = 8.0 * std::numeric_limits<T>::epsilon() * length;
    });
}

std::optional<std::string> Problem::find_mistake(Contender& contender) const {
    Array<std::byte> y(product_.y_bytes());
    contender.read_y(y.data());
    for (int32_t row = 0; row < product_.rows; ++row) {
        const double found = product_.is_double ? reinterpret_cast<const double*>(y.data())[row]
                                                : reinterpret_cast<const float*>(y.data())[row];
        if (std::abs(found - expected_[row]) <= tolerances_[row]) continue;
        std::ostringstream text;
        text.precision(product_.is_double ? 17 : 9);
        text << "row " << row << " is " << found << ", not " << expected_[row];
        return text.str();
    }
    return std::nullopt;
}

}  // namespace yoke::bench::spmv
