#pragma once

// What the choice of a format needs to know of some rows.

#include "sparse/formats/part.hpp"

namespace yoke::sparse {

/// From all the rows' lengths.
struct LengthSurvey {
    LengthSurvey(const Rows& rows, Index slice);

    double rows = 0;
    double entries = 0;
    double filled_rows = 0;
    Index longest = 0;
    /// A third of the rows are at least this long, and have so many entries beyond it.
    Index common = 0;
    double beyond_common = 0;
    /// Rows that are longer than this stand out, and have so many entries.
    Index usual = 0;
    double unusual_rows = 0;
    double unusual_entries = 0;
    /// The entries of sliced rows, with padding: of all rows, and of the usual ones.
    double padded = 0;
    double padded_usual = 0;
};

/// Evenly spaced stretches of rows, or all of them. Its answers are for all rows.
class Sample {
public:
    Sample(const Rows& rows, bool takes_all);

    double entries() const { return entries_ * scale_; }

    /// How many entries have neighbours that are near enough for 16-bit indices, from 0 to 1.
    double narrow_share() const;

    /// How many entries lie far from the one before in their row, and from all of the row above.
    double scattered_share() const;

    struct Diagonal {
        std::int32_t offset;
        double entries;
    };
    /// In no order.
    std::vector<Diagonal> diagonals() const;

    struct Blocks {
        std::vector<double> by_fill;  ///< How many have each number of entries.
        Index longest = 0;            ///< Of a row of blocks.
        double rows = 0;
    };
    Blocks blocks(Block block) const;

private:
    std::vector<Rows> stretches_;
    Index entries_ = 0;
    double scale_ = 1;
};

/// Shards and stretches start at multiples of this, so that blocks of every usual height line up.
inline constexpr Index row_alignment = 24;

}  // namespace yoke::sparse
