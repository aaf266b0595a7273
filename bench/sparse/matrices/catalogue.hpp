#pragma once

#include <string>

#include "bench/sparse/matrices/pattern.hpp"

namespace yoke::bench::spmv {

struct Recipe {
    std::string name;
    std::string size;  ///< "small", "large" or "huge".
    std::function<Pattern()> generate;

    std::string label() const { return size == "large" ? name + " x16" : name; }
};

/// Every matrix of the benchmark, smallest size first.
std::vector<Recipe> catalogue();

}  // namespace yoke::bench::spmv
