#include "blas/tuning/search.hpp"

#include <algorithm>
#include <deque>

#include "blas/tuning/gemm_candidates.hpp"

namespace yoke::blas {

SearchResult search(cl_command_queue queue, const Member& member, Precision precision,
                    const GemmShape& shape, std::chrono::steady_clock::time_point deadline,
                    const SearchObserver& observer) {
    // A smaller gain may be noise.
    constexpr double least_gain = 1.02;
    Trial trial(queue, precision, shape);
    // The winner also serves nearby sizes, which have ragged edges.
    Trial ragged(queue, precision, ragged_shape);

    const std::vector<GemmParameters> first = first_candidates(member, precision, shape);
    std::deque<GemmParameters> waiting(first.begin(), first.end());
    std::vector<GemmParameters> tried;
    std::optional<SearchResult> result;
    while (!result || std::chrono::steady_clock::now() < deadline) {
        if (waiting.empty() && result) {
            for (const GemmParameters& next :
                 neighbours_of(result->best.parameters, member, precision)) {
                if (std::ranges::count(tried, next) == 0) waiting.push_back(next);
            }
        }
        if (waiting.empty()) break;
        Timed timed{tried.emplace_back(waiting.front())};
        waiting.pop_front();
        std::string fault;
        try {
            if (ragged.is_right(member, timed.parameters) &&
                trial.is_right(member, timed.parameters))
                timed.seconds = trial.seconds_of(member, timed.parameters);
            else
                fault = "its result is wrong";
        } catch (const Error& error) {
            fault = error.reason;
        }
        observer(timed, fault);
        if (!fault.empty()) continue;
        if (!result) result = {timed, timed};
        if (timed.seconds * least_gain < result->best.seconds) result->best = timed;
    }
    if (!result) fail(CL_INVALID_OPERATION, "no candidate gave the right result");
    result->tried = static_cast<int>(tried.size());
    return *result;
}

}  // namespace yoke::blas
