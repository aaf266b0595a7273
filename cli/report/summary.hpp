#pragma once

#include "cli/report/digest.hpp"

namespace yoke::cli {

/// About a screen of text for a terminal.
std::string summary_of(const Digest& digest);

}  // namespace yoke::cli
