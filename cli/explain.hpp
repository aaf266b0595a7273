#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/support/settings.hpp"

namespace yoke::cli {

/// Footprints and native code depend on the launch. What is left empty here is made up.
struct ExplainRequest {
    std::string file;
    std::string build_options;
    std::vector<std::uint64_t> global_size;
    std::vector<std::uint64_t> local_size;
    std::vector<std::string> values;  ///< NAME=INTEGER, for scalar arguments.
};

/// Prints, for each kernel, its footprints, whether it splits, and what the CPU engine's compiler
/// did to it. Throws std::invalid_argument for a bad request or a program that does not build.
void explain(const ExplainRequest& request, const runtime::Settings& settings);

}  // namespace yoke::cli
