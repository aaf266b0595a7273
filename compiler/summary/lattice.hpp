#pragma once

#include <vector>

#include "compiler/summary/footprint.hpp"
#include "compiler/summary/interval.hpp"

namespace yoke::compiler {

/// The integers `offset + sum(index * stride)`, with each axis's index below its count. Strides are
/// positive, but may come in any order and make the points overlap.
struct Lattice {
    struct Axis {
        Wide stride = 1;
        Wide count = 1;
    };
    Wide offset = 0;
    std::vector<Axis> axes;
};

/// The least and the greatest of its points.
Interval bounds_of(const Lattice& lattice);

/// A union of lattices of bytes, kept as few StridedRanges.
class RangeUnion {
public:
    /// Which way to err when the bytes are too irregular to list.
    enum class Rounding { outward, inward };

    explicit RangeUnion(Rounding rounding) : rounding_(rounding) {}

    /// Adds the lattice's bytes that lie in `window`, which must not reach below zero.
    void add(Lattice bytes, const Interval& window);

    /// Whether one range holds all of `window`.
    bool covers(const Interval& window) const;

    const std::vector<Lattice>& members() const { return members_; }

    /// In order of offset.
    std::vector<StridedRange> ranges() const;

private:
    void add_unrolled(Lattice bytes, const Interval& window, Wide piece_limit);
    void add_clipped(Lattice nested, const Interval& window);
    void insert(Lattice nested);

    Rounding rounding_;
    /// Each is nested: its first stride is 1, and every other exceeds the extent inside it.
    std::vector<Lattice> members_;
};

}  // namespace yoke::compiler
