#pragma once

#include <string>
#include <string_view>

namespace yoke::cli {

/// Valid UTF-8 that a terminal shows and does not obey. Control characters, marks that turn the
/// direction of text, and bytes that are not UTF-8 are spelled out, as in \x1b.
std::string printable(std::string_view text);

/// The same, but tabs and line feeds stay.
std::string printable_lines(std::string_view text);

/// At most `limit` characters of printable text, ending in an ellipsis if some were dropped.
std::string shortened(std::string_view text, std::size_t limit);

}  // namespace yoke::cli
