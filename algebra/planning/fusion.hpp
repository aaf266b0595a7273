#pragma once

#include "algebra/planning/machine.hpp"
#include "algebra/planning/profile.hpp"
#include "algebra/planning/task.hpp"

namespace yoke::algebra {

/// Decides for each vertex between storing it and computing it wherever it is used.
/// A task comes after those that it reads from.
std::vector<Task> fuse(const Graph& graph, const std::vector<Profile>& profiles,
                       const Machine& machine);

}  // namespace yoke::algebra
