#pragma once

#include "compiler/client/cache_folder.hpp"

namespace yoke::cli {

/// Prints where the cache is, what it holds, and anything that keeps it from working.
void show_cache(const compiler::Cache& cache, bool as_json);

/// Removes every entry, and no other file. Throws std::runtime_error if one stays.
void clear_cache(const compiler::Cache& cache);

/// Why it is refused or cannot be written to. Empty if it works, or is off.
std::string cache_problem(const compiler::Cache& cache);

}  // namespace yoke::cli
