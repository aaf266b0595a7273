#pragma once

#include <optional>

#include "bench/sparse/contender.hpp"
#include "bench/sparse/matrices/pattern.hpp"

namespace yoke::bench::spmv {

/// A pattern with random values, a random x, and the serial answer. The pattern must outlive it.
class Problem {
public:
    Problem(const Pattern& pattern, bool is_double);

    const Product& product() const { return product_; }
    /// The shortest time of a plain CSR product on one thread.
    double serial_seconds() const { return serial_seconds_; }
    /// Describes the first wrong row of the contender's y, if there is one.
    std::optional<std::string> find_mistake(Contender& contender) const;

private:
    template <class T>
    void prepare();

    Product product_;
    Array<std::byte> values_;
    Array<std::byte> x_;
    Array<std::byte> stale_y_;
    Array<double> expected_;
    Array<double> tolerances_;
    double serial_seconds_ = 0;
};

}  // namespace yoke::bench::spmv
