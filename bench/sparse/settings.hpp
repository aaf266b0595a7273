#pragma once

#include <string>
#include <vector>

#include "bench/sparse/stopwatch.hpp"

namespace yoke::bench::spmv {

struct Settings {
    bool lists = false;
    bool times_formats = false;
    std::vector<std::string> only;
    std::vector<std::string> sizes{"small", "large", "huge"};
    std::vector<std::string> precisions{"single", "double"};
    std::vector<std::string> peers;
    Schedule schedule;
    double padded_limit_gb = 1;
};

/// Exits after printing the help or a mistake.
Settings parse_settings(int argc, char** argv);

}  // namespace yoke::bench::spmv
