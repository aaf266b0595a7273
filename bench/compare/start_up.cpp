#include "bench/compare/start_up.hpp"

#include <stdexcept>

#include "bench/json.hpp"
#include "toolkit/process.hpp"
#include "toolkit/table.hpp"

namespace yoke::bench {
namespace {

struct StartUp {
    double cold_ms = 0;
    double cached_ms = 0;
};

double first_result_ms(Launcher launcher, const std::string& workload,
                       const ScratchFolder& caches) {
    for (const char* name :
         {"XDG_CACHE_HOME", "YOKE_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"}) {
        set_variable(launcher.environment, name, caches.path() / name);
    }
    launcher.command.insert(launcher.command.end(), {"--check-only", "--only", workload});
    const Outcome outcome = run_process(launcher.command, launcher.environment);
    if (outcome.exit_status != 0)
        throw std::runtime_error(workload + " failed on " + launcher.label);
    return parse_results(outcome.output).workloads.at(0).first_result_ms;
}

StartUp time_start_up(const Launcher& launcher, const std::string& workload, int rounds) {
    std::vector<double> cold, cached;
    for (int round = 0; round < rounds; ++round) {
        const ScratchFolder caches;
        cold.push_back(first_result_ms(launcher, workload, caches));
        cached.push_back(first_result_ms(launcher, workload, caches));
    }
    return {timing_of(cold).median_ms, timing_of(cached).median_ms};
}

}  // namespace

std::string start_up_report(const std::vector<Launcher>& launchers,
                            const std::vector<std::string>& workloads, int rounds) {
    std::string legend = "Source to first result, in ms. xP is P's time over Yoke's.\n";
    std::vector<Row> rows{{"workload", "cold", "cached"}};
    for (std::size_t peer = 1; peer < launchers.size(); ++peer) {
        const std::string name = 'P' + std::to_string(peer);
        legend += name + ": " + launchers[peer].label + '\n';
        rows[0].insert(rows[0].end(), {"cold x" + name, "cached x" + name});
    }
    std::vector<std::vector<double>> columns(rows[0].size() - 1);
    for (const std::string& workload : workloads) {
        const StartUp own = time_start_up(launchers[0], workload, rounds);
        std::vector<double> cells{own.cold_ms, own.cached_ms};
        for (std::size_t peer = 1; peer < launchers.size(); ++peer) {
            const StartUp other = time_start_up(launchers[peer], workload, rounds);
            cells.insert(cells.end(),
                         {other.cold_ms / own.cold_ms, other.cached_ms / own.cached_ms});
        }
        Row& row = rows.emplace_back(Row{workload});
        for (std::size_t index = 0; index < cells.size(); ++index) {
            row.push_back(format_number(cells[index]));
            columns[index].push_back(cells[index]);
        }
    }
    Row least{"least"}, median{"median"}, most{"most"};
    for (const std::vector<double>& column : columns) {
        const Timing spread = timing_of(column);
        least.push_back(format_number(spread.min_ms));
        median.push_back(format_number(spread.median_ms));
        most.push_back(format_number(spread.max_ms));
    }
    rows.insert(rows.end(), {least, median, most});
    return legend + format_table(rows);
}

}  // namespace yoke::bench
