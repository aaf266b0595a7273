#pragma once

#include <yoke/sparse/untyped.hpp>

namespace yoke::cli {

inline constexpr blas::Index plot_cells = 256;

/// An SVG of a matrix's pattern, from a report with densities. A cell has the colour of the format
/// that holds most of its entries.
std::string plot_of(const sparse::Report& report, const std::string& title);

}  // namespace yoke::cli
