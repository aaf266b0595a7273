#pragma once

#include "sparse/planning/speeds.hpp"

namespace yoke::sparse {

/// Rows that one member multiplies, with a cocktail of their own.
struct Allotment {
    std::size_t member;
    Index first_row;
    Index row_count;
};

/// In the order of both rows and members. A member has several if its rows outgrow a buffer, or
/// `max_entries`. Members that lack the precision get none.
std::vector<Allotment> share_rows(const Rows& rows, std::span<const Member> members,
                                  Precision precision, std::span<const Measurement> measurements,
                                  Index max_entries = Index{1} << 30);

}  // namespace yoke::sparse
