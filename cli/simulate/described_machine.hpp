#pragma once

#include "cli/simulate/recorded_run.hpp"

namespace yoke::cli {

/// The machine that a member list describes, in terms of a recorded run's members. An empty list
/// gives the recorded machine. The run must outlive the result. Throws std::invalid_argument.
scheduler::SimulatedMachine described_machine(const std::string& members, const RecordedRun& run);

}  // namespace yoke::cli
