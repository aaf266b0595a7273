// Which elements of a host array a routine refers to, and where they go in a copy without gaps.

#pragma once

#include <yoke/blas/views.hpp>

namespace yoke::blas::netlib {

/// Elements that are neighbours both in the host's array and in the copy.
struct Run {
    Index in_host = 0;
    Index in_copy = 0;
    Index count = 0;
};

class Footprint {
public:
    /// The copy has the elements in their order, whatever the increment's sign.
    explicit Footprint(const VectorView& view);
    /// The copy has the same layout and storage, and the least leading dimension.
    explicit Footprint(const MatrixView& view);

    Index copy_size() const { return copy_size_; }
    Index copy_leading() const { return copy_leading_; }

    /// Whether the copy is just the first `copy_size` elements of the array.
    bool is_whole() const { return is_whole_; }

    Index run_count() const { return is_whole_ ? 1 : columns_; }
    Run run(Index index) const;

private:
    // Every array is seen as the band of a column-major matrix.
    Storage storage_ = Storage::dense;
    Index rows_ = 1;
    Index columns_ = 0;
    Index below_ = 0;  ///< It is -1, as is `above_`, on the empty side of a unit diagonal.
    Index above_ = 0;
    Index start_ = 0;
    Index leading_ = 1;
    Index copy_leading_ = 1;
    Index copy_size_ = 0;
    bool is_whole_ = false;
};

}  // namespace yoke::blas::netlib
