// yoke-workloads: a plain OpenCL program that checks and times the workloads.

#include <iostream>

#include "bench/harness/measure.hpp"
#include "bench/json.hpp"
#include "bench/options.hpp"
#include "bench/workloads/catalogue.hpp"
#include "toolkit/table.hpp"

namespace yoke::bench {
namespace {

Row heading(const std::vector<Mode>& modes) {
    Row row{"workload", "result", "hash", "buffers", "moved", "peak"};
    for (const Mode mode : modes) row.insert(row.end(), {mode_titles[mode], "spread"});
    if (modes.size() > 1) row.emplace_back("copying");
    return row;
}

Row row_of(const Measurement& measurement) {
    if (!measurement.error.empty()) return {measurement.name, "FAILED"};
    Row row{measurement.name,
            "ok",
            measurement.hash,
            format_megabytes(measurement.buffer_bytes),
            format_megabytes(measurement.transfer_bytes),
            format_megabytes(measurement.peak_resident_bytes)};
    for (const std::optional<Timing>& timing : measurement.timings) {
        if (!timing) continue;
        row.push_back(format_number(timing->median_ms));
        row.push_back(format_percent((timing->max_ms - timing->min_ms) / timing->median_ms));
    }
    if (const auto share = measurement.copy_share()) row.push_back(format_percent(*share));
    return row;
}

void print_list(const std::vector<Workload>& workloads, bool json) {
    if (json) {
        std::cout << catalogue_json(workloads);
    } else {
        for (const Workload& workload : workloads) std::cout << workload.name << '\n';
    }
}

/// Returns whether every workload passed.
bool run_suite(const std::vector<Workload>& workloads, const WorkloadsOptions& options) {
    const SuiteOptions& suite = options.suite;
    const std::vector<Mode> modes = options.check_only ? std::vector<Mode>{} : suite.modes();
    Device device;
    Results results{device.platform_name(), device.name(), suite.size_name};
    if (!options.json) {
        std::cout << "Platform: " << results.platform << "\nDevice: " << results.device << "\nSize "
                  << results.size << "; memory in MB, times in ms" << std::endl;
    }

    bool passed = true;
    std::vector<Row> rows{heading(modes)};
    for (const Workload& workload : workloads) {
        const Measurement& measurement = results.workloads.emplace_back(
            measure(device, workload, suite.size(), modes, suite.repeats));
        rows.push_back(row_of(measurement));
        if (measurement.error.empty()) continue;
        std::cerr << "yoke-workloads: " << workload.name << ": " << measurement.error << '\n';
        passed = false;
    }
    std::cout << (options.json ? results_json(results) : format_table(rows)) << std::flush;
    return passed;
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
    using namespace yoke::bench;
    try {
        const WorkloadsOptions options = parse_workloads_options(argc, argv);
        const std::vector<Workload> workloads = select_workloads(options.suite.only);
        if (!options.list) return run_suite(workloads, options) ? 0 : 1;
        print_list(workloads, options.json);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "yoke-workloads: " << error.what() << '\n';
        return 2;
    }
}
