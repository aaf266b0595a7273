#pragma once

#include <mutex>
#include <optional>

#include "algebra/graph/node.hpp"

namespace yoke::algebra {

/// A value that is made when it is first asked for, by any thread.
template <class T>
class Lazy {
public:
    const T& get(const auto& make) const {
        const std::scoped_lock lock(mutex_);
        if (!value_) value_.emplace(make());
        return *value_;
    }

private:
    mutable std::mutex mutex_;
    mutable std::optional<T> value_;
};

using Indices = std::vector<std::int32_t>;

Array upload_indices(const Indices& indices);

/// Where a sparse matrix has entries, in compressed rows. The device gets what it needs of it.
class Pattern {
public:
    /// A pattern, and for each of its entries the place that it had before.
    struct Rearranged {
        std::shared_ptr<const Pattern> pattern;
        Indices sources;
    };

    /// Keeps the order within a row. The indices must be in range.
    static Rearranged of(Shape shape, std::span<const std::int32_t> rows,
                         std::span<const std::int32_t> columns);

    Shape shape() const { return shape_; }
    Index entry_count() const { return std::ssize(columns_); }
    Index longest_row() const { return longest_row_; }
    const Indices& starts() const { return starts_; }
    const Indices& columns() const { return columns_; }
    Indices rows() const;

    const Array& device_starts() const;
    const Array& device_columns() const;
    const Array& device_rows() const;

    const Rearranged& transposed() const;
    const Array& device_sources_of_transposed() const;
    Rearranged slice(untyped::Range rows, untyped::Range columns) const;

private:
    Shape shape_;
    Indices starts_;
    Indices columns_;
    Index longest_row_ = 0;
    Lazy<Array> device_starts_;
    Lazy<Array> device_columns_;
    Lazy<Array> device_rows_;
    Lazy<Rearranged> transposed_;
    Lazy<Array> device_sources_of_transposed_;
};

}  // namespace yoke::algebra
