#pragma once

#include <string>
#include <vector>

#include "bench/harness/workload.hpp"

namespace yoke::bench {

/// The workloads called `names`, in the catalogue's order; all of them if `names` is empty.
/// An unknown name throws, with the valid ones in the message.
std::vector<Workload> select_workloads(const std::vector<std::string>& names);

std::vector<Workload> streaming_workloads();
std::vector<Workload> matrix_workloads();
std::vector<Workload> stencil_workloads();
std::vector<Workload> compute_workloads();
std::vector<Workload> collective_workloads();
std::vector<Workload> irregular_workloads();
std::vector<Workload> tiny_workloads();

}  // namespace yoke::bench
