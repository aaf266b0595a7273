#pragma once

#include "bench/sparse/result.hpp"
#include "bench/sparse/settings.hpp"

namespace yoke::bench::spmv {

/// One line with every time and note, so that a run that is cut short still tells something.
std::string format_progress(const Result& result);

/// The table, then its geometric means and worst cases, then any failures.
std::string format_report(const std::vector<Result>& results, const Settings& settings);

}  // namespace yoke::bench::spmv
