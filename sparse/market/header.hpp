#pragma once

#include <limits>
#include <yoke/matrix_market.hpp>

#include "sparse/market/lines.hpp"

namespace yoke::sparse::market {

using Layout = MarketForm::Layout;
using Field = MarketForm::Field;
using Symmetry = MarketForm::Symmetry;

inline constexpr std::int64_t most_rows = std::numeric_limits<std::int32_t>::max();

/// What the banner and the size line say.
struct Header {
    MarketForm form;
    bool is_complex = false;
    bool is_unsigned = false;
    std::int64_t banner_line = 0;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t entries = 0;  ///< Those in the file, before a symmetry is expanded.
    int index_fields = 0;      ///< On each entry's line: 0 in an array, 1 in a vector, else 2.
    int value_fields = 0;

    /// A bound on the entries after a symmetry is expanded.
    std::int64_t most_expanded() const;
};

/// Reads up to the size line. Throws `Fault`.
Header read_header(Lines& lines);

/// Throws `Fault` if the entries cannot fit in the text or in memory. Memory must also hold a
/// vector of the rows and one of the columns, which any use of the matrix needs.
void require_room(const Header& header, std::optional<std::int64_t> text_bytes,
                  std::int64_t memory_bytes);

/// As a banner spells it.
std::string name_of(Symmetry symmetry);

/// Where an array's file starts a column.
inline std::int64_t first_stored_row(Symmetry symmetry, std::int64_t column) {
    if (symmetry == Symmetry::general) return 0;
    return symmetry == Symmetry::skew_symmetric ? column + 1 : column;
}

}  // namespace yoke::sparse::market
