#pragma once

#include <chrono>

#include "blas/tuning/trial.hpp"

namespace yoke::blas {

struct Timed {
    GemmParameters parameters;
    double seconds = 0;
};

struct SearchResult {
    Timed by_default;
    Timed best;
    int tried = 0;
};

/// Told of each candidate, with why it was dropped or else an empty text.
using SearchObserver = std::function<void(const Timed&, const std::string& fault)>;

/// Tries the defaults' candidates, and then climbs from the best. It starts none after the deadline
/// but the first. Throws Error if none is right.
SearchResult search(cl_command_queue queue, const Member& member, Precision precision,
                    const GemmShape& shape, std::chrono::steady_clock::time_point deadline,
                    const SearchObserver& observer);

}  // namespace yoke::blas
