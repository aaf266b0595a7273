#pragma once

#include <map>
#include <string>
#include <vector>

namespace yoke::bench::spmv {

/// Seconds a product, by name.
using Times = std::map<std::string, double>;

/// Of one matrix in one precision.
struct Result {
    std::string matrix;
    std::string precision;
    std::string cocktail;
    double seconds = 0;  ///< Of the automatic choice. Zero if that failed.
    Times peers;
    Times formats;
    double conversion_products = 0;  ///< In serial CSR products.
    double conversion_memory = 0;    ///< In sizes of the CSR arrays.
    std::vector<std::string> notes;
    std::vector<std::string> failures;
};

}  // namespace yoke::bench::spmv
