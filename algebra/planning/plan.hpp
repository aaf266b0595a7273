#pragma once

#include "algebra/codegen/launch.hpp"
#include "algebra/planning/machine.hpp"
#include "algebra/planning/task.hpp"

namespace yoke::algebra {

struct Stage {
    Task task;
    TaskCode code;
    /// The vertices that no later stage needs, and whose memory can then serve another.
    std::vector<VertexId> releases;
};

/// How to evaluate any graph of one signature. It holds no data.
using Plan = std::vector<Stage>;

/// Refuses a graph that would store a matrix which is too large for the device.
Plan make_plan(const Graph& graph, const Machine& machine);

Explanation explain(const Graph& graph, const Plan& plan);

}  // namespace yoke::algebra
