#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "bench/harness/random.hpp"

namespace yoke::bench::spmv {

/// An array that starts uninitialised, so that the threads that fill it share its page faults.
template <class T>
class Array {
public:
    Array() = default;
    explicit Array(size_t size) : data_(std::make_unique_for_overwrite<T[]>(size)) {}

    T* data() { return data_.get(); }
    const T* data() const { return data_.get(); }
    T& operator[](size_t index) { return data_[index]; }
    const T& operator[](size_t index) const { return data_[index]; }

private:
    std::unique_ptr<T[]> data_;
};

/// Where a matrix's entries are, as CSR. Each row's columns ascend, with no duplicates.
struct Pattern {
    int32_t rows = 0;
    int32_t columns = 0;
    Array<int32_t> row_starts;
    Array<int32_t> column_indices;

    int32_t entries() const { return row_starts[rows]; }
    std::span<const int32_t> row(int32_t index) const {
        return {&column_indices[row_starts[index]], &column_indices[row_starts[index + 1]]};
    }
};

using Columns = std::vector<int32_t>;

/// Calls `write_row` once for each row, from any thread, to fill an empty list in ascending order.
Pattern build_pattern(int32_t rows, int32_t columns,
                      const std::function<void(int32_t row, Columns&)>& write_row);

struct Statistics {
    int32_t shortest_row = 0;
    int32_t longest_row = 0;
    double deviation = 0;   ///< Of the rows' lengths.
    int64_t diagonals = 0;  ///< That hold an entry.
};

Statistics statistics_of(const Pattern& pattern);

/// The random numbers of one row or node. They do not depend on which thread draws them.
class Draws {
public:
    Draws(uint64_t seed, uint64_t item) : next_(random_bits(seed, item)) {}

    /// In (0, 1).
    double real() { return (static_cast<double>(random_bits(0, next_++) >> 12) + 0.5) * 0x1p-52; }
    /// In [begin, end).
    int32_t within(int32_t begin, int32_t end) {
        return begin + static_cast<int32_t>(below(end - begin)(0, random_bits(0, next_++)));
    }

private:
    uint64_t next_;
};

}  // namespace yoke::bench::spmv
