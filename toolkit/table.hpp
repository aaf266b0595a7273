#pragma once

#include <string>
#include <vector>

namespace yoke {

using Row = std::vector<std::string>;

/// Lays out rows in the narrowest columns that fit: the first flush left, the others flush right.
std::string format_table(const std::vector<Row>& rows);

/// About three significant digits, with no exponent.
std::string format_number(double value);
std::string format_percent(double share);
std::string format_megabytes(double bytes);

}  // namespace yoke
