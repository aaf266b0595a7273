#pragma once

#include "sparse/market/header.hpp"

namespace yoke::sparse::market {

/// Reads from after the size line to the end of the text. The entries are the file's, in its order,
/// with room reserved for their mirror images. Throws `Fault`.
Triplets read_entries(Lines& lines, const Header& header);

}  // namespace yoke::sparse::market
