#include "blas/classic/netlib/device/footprint.hpp"

#include <algorithm>

namespace yoke::blas::netlib {

Footprint::Footprint(const VectorView& view)
    : columns_(view.size),
      above_(view.size),
      start_(view.increment < 0 ? (1 - view.size) * view.increment : 0),
      leading_(view.increment),
      copy_size_(view.size),
      is_whole_(view.increment == 1) {}

Footprint::Footprint(const MatrixView& view) : storage_(view.storage) {
    const MatrixView matrix = view.layout == Layout::row_major ? view.transposed() : view;
    const bool is_banded = storage_ == Storage::banded;
    rows_ = matrix.rows;
    columns_ = matrix.columns;
    below_ = is_banded ? matrix.diagonals_below : rows_;
    above_ = is_banded ? matrix.diagonals_above : columns_;
    Index& empty_side = matrix.triangle == Triangle::upper ? below_ : above_;
    if (matrix.structure != Structure::general) empty_side = 0;

    leading_ = matrix.leading.value_or(0);
    copy_leading_ = is_banded ? below_ + above_ + 1 : std::max<Index>(rows_, 1);
    copy_size_ = storage_ == Storage::packed ? rows_ * (rows_ + 1) / 2
                 : rows_ == 0                ? 0
                                             : copy_leading_ * columns_;
    if (matrix.diagonal == Diagonal::unit) {
        empty_side = -1;
    } else if (storage_ == Storage::dense) {
        is_whole_ = matrix.structure == Structure::general && leading_ == rows_;
    } else {
        is_whole_ = storage_ == Storage::packed;
    }
}

Run Footprint::run(Index index) const {
    if (is_whole_) return {0, 0, copy_size_};
    const Index column = index;
    const Index first = std::max<Index>(column - above_, 0);
    const Index count = std::min(rows_, column + below_ + 1) - first;
    if (count <= 0) return {};
    if (storage_ == Storage::packed) {
        const bool is_upper = below_ <= 0;
        const Index place =
            first + (is_upper ? column * (column + 1) / 2 : column * (2 * rows_ - column - 1) / 2);
        return {place, place, count};
    }
    const Index row =
        storage_ == Storage::banded ? std::max<Index>(above_, 0) + first - column : first;
    return {start_ + column * leading_ + row, column * copy_leading_ + row, count};
}

}  // namespace yoke::blas::netlib
