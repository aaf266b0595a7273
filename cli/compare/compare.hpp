#pragma once

#include <span>

#include "cli/environment.hpp"

namespace yoke::cli {

struct CompareRequest {
    std::string policies;  ///< Separated by commas.
    int runs = 5;
    std::string csv_file;  ///< Empty for none.
};

/// Runs the command under each policy in turn and prints the results. Returns the exit status, or
/// ends by the signal that interrupted it. Throws for a bad request, before the first run.
int compare_policies(const CompareRequest& request, std::span<char*> command,
                     const Variables& from_flags);

}  // namespace yoke::cli
