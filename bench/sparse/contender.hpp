#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace yoke::bench::spmv {

/// The product y = A x, with A as CSR. It owns nothing, and its arrays outlive every contender.
struct Product {
    bool is_double = true;
    int32_t rows = 0;
    int32_t columns = 0;
    int32_t entries = 0;
    const int32_t* row_starts = nullptr;
    const int32_t* column_indices = nullptr;
    const void* values = nullptr;
    const void* x = nullptr;
    /// What y holds at first. It is wrong in every row, so a row that is not written shows.
    const void* stale_y = nullptr;

    size_t value_bytes() const { return is_double ? 8 : 4; }
    size_t x_bytes() const { return columns * value_bytes(); }
    size_t y_bytes() const { return rows * value_bytes(); }
    size_t csr_bytes() const { return entries * (value_bytes() + 4) + (rows + size_t{1}) * 4; }
};

/// One way to compute a product, with all its preparation done. Every failure throws.
class Contender {
public:
    Contender() = default;
    Contender(const Contender&) = delete;
    Contender& operator=(const Contender&) = delete;
    virtual ~Contender() = default;

    virtual std::string name() const = 0;
    /// Runs `count` products back to back, and returns when the last has ended.
    virtual void run(size_t count) = 0;
    virtual void read_y(void* y) = 0;
};

}  // namespace yoke::bench::spmv
