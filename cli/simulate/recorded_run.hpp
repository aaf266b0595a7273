#pragma once

#include <deque>

#include "cli/trace/reader.hpp"
#include "scheduler/simulator/simulator.hpp"

namespace yoke::cli {

/// A trace, as the simulator needs it. Its costs point into it, so it stays where it is made.
struct RecordedRun {
    static constexpr std::size_t max_calls = 5'000'000;

    /// Reads all of the trace. Throws std::runtime_error if it is too long or contradicts itself.
    explicit RecordedRun(trace::Reader& reader);
    RecordedRun(const RecordedRun&) = delete;
    RecordedRun& operator=(const RecordedRun&) = delete;

    trace::Header header;
    scheduler::RateMeter host_copies;
    std::deque<scheduler::RateMeter> links;  ///< By member.
    scheduler::Recording recording;
    scheduler::RunSummary summary;  ///< What really happened.
    /// Kernels whose footprints it lacks, and that are taken to split in proportion.
    std::vector<std::string> guessed_kernels;
};

}  // namespace yoke::cli
