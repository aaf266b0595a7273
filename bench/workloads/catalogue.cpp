#include "bench/workloads/catalogue.hpp"

#include <algorithm>
#include <stdexcept>

namespace yoke::bench {

std::vector<Workload> select_workloads(const std::vector<std::string>& names) {
    std::vector<Workload> workloads;
    for (const auto kind :
         {streaming_workloads, matrix_workloads, stencil_workloads, compute_workloads,
          collective_workloads, irregular_workloads, tiny_workloads}) {
        for (Workload& workload : kind()) workloads.push_back(std::move(workload));
    }
    if (names.empty()) return workloads;

    for (const std::string& name : names) {
        if (std::ranges::count(workloads, name, &Workload::name) != 0) continue;
        std::string message = "no workload is called '" + name + "'; the choices are";
        for (const Workload& workload : workloads) message += " " + workload.name;
        throw std::invalid_argument(message);
    }
    std::erase_if(workloads, [&](const Workload& workload) {
        return std::ranges::count(names, workload.name) == 0;
    });
    return workloads;
}

}  // namespace yoke::bench
