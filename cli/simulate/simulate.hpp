#pragma once

#include <string>

namespace yoke::cli {

struct SimulateRequest {
    std::string trace_file;
    std::string policy;   ///< Empty for the recorded one.
    std::string members;  ///< Empty for the recorded ones.
    bool is_warm = false;
    bool as_json = false;
};

/// Prints what the traced run would have come to. Throws with the cause if anything is wrong.
void simulate(const SimulateRequest& request);

}  // namespace yoke::cli
