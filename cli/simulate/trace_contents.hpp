#pragma once

#include <map>

#include "cli/trace/events.hpp"
#include "scheduler/simulator/recording.hpp"

namespace yoke::cli {

/// All that a trace says of one command.
struct TracedCommand {
    std::optional<trace::Launch> call;  ///< Only `command` is set for one that is no launch.
    bool is_launch = false;
    std::vector<trace::Operation> operations;  ///< Without those of merges and verification.
    std::optional<trace::Outline> outline;
    double merge_us = 0;
    double compiler_us = 0;
};

using TracedCommands = std::map<std::uint64_t, TracedCommand>;

}  // namespace yoke::cli
