#include "algebra/graph/pattern.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/graph/trace.hpp"

namespace yoke::algebra {

Array upload_indices(const Indices& indices) {
    const Index count = std::ssize(indices);
    return untyped::upload({count, 1}, {4, {{Type::i32, 0}}}, indices.data(), count);
}

Pattern::Rearranged Pattern::of(Shape shape, std::span<const std::int32_t> rows,
                                std::span<const std::int32_t> columns) {
    auto pattern = std::make_shared<Pattern>();
    pattern->shape_ = shape;
    Indices& starts = pattern->starts_;
    starts.resize(shape.rows + 1);
    for (const std::int32_t row : rows) ++starts[row + 1];
    pattern->longest_row_ = std::ranges::max(starts);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    Indices next = starts;
    Indices sources(rows.size());
    pattern->columns_.resize(rows.size());
    for (std::size_t entry = 0; entry < rows.size(); ++entry) {
        const std::int32_t place = next[rows[entry]]++;
        pattern->columns_[place] = columns[entry];
        sources[place] = static_cast<std::int32_t>(entry);
    }
    return {std::move(pattern), std::move(sources)};
}

Indices Pattern::rows() const {
    Indices rows;
    rows.reserve(columns_.size());
    for (std::int32_t row = 0; row < shape_.rows; ++row) rows.resize(starts_[row + 1], row);
    return rows;
}

const Array& Pattern::device_starts() const {
    return device_starts_.get([&] { return upload_indices(starts_); });
}

const Array& Pattern::device_columns() const {
    return device_columns_.get([&] { return upload_indices(columns_); });
}

const Array& Pattern::device_rows() const {
    return device_rows_.get([&] { return upload_indices(rows()); });
}

const Pattern::Rearranged& Pattern::transposed() const {
    return transposed_.get([&] { return of({shape_.columns, shape_.rows}, columns_, rows()); });
}

const Array& Pattern::device_sources_of_transposed() const {
    return device_sources_of_transposed_.get([&] { return upload_indices(transposed().sources); });
}

Pattern::Rearranged Pattern::slice(untyped::Range rows, untyped::Range columns) const {
    const Shape shape{checked_count(rows, shape_, row_axis),
                      checked_count(columns, shape_, column_axis)};
    untyped::Coordinates kept;
    Indices sources;
    for (std::int32_t i = 0; i < shape.rows; ++i) {
        const Index row = rows.begin + i * rows.step;
        for (std::int32_t entry = starts_[row]; entry < starts_[row + 1]; ++entry) {
            const auto [j, gap] = std::div(columns_[entry] - columns.begin, columns.step);
            if (gap != 0 || j < 0 || j >= shape.columns) continue;
            kept.rows.push_back(i);
            kept.columns.push_back(static_cast<std::int32_t>(j));
            sources.push_back(entry);
        }
    }
    return {of(shape, kept.rows, kept.columns).pattern, std::move(sources)};
}

}  // namespace yoke::algebra
