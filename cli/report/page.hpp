#pragma once

#include "cli/report/digest.hpp"

namespace yoke::cli {

/// One HTML page that needs no other file. The trace's text reaches it only as JSON data, which its
/// script shows as text.
std::string page_of(const Digest& digest);

}  // namespace yoke::cli
