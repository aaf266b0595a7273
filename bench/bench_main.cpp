// yoke-bench: runs yoke-workloads on Yoke and on peer drivers in turn, and compares them.

#include <deque>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <sstream>

#include "bench/compare/lone_driver.hpp"
#include "bench/compare/report.hpp"
#include "bench/compare/start_up.hpp"
#include "bench/json.hpp"
#include "bench/options.hpp"

namespace yoke::bench {
namespace {

using Words = std::vector<std::string>;

std::string sibling_program(const char* name) {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

Words workloads_command(const BenchOptions& options) {
    Words command = options.suite.arguments();
    command.insert(command.begin(), {sibling_program("yoke-workloads"), "--json"});
    return command;
}

Words under_yoke(Words command, const Words& yoke_options) {
    command.insert(command.begin(), "--");
    command.insert(command.begin(), yoke_options.begin(), yoke_options.end());
    command.insert(command.begin(), {sibling_program("yoke"), "run"});
    return command;
}

/// Returns whether every workload passed. Throws if the process gave no results.
bool run_round(Contender& contender, const Launcher& launcher) {
    std::cerr << "Round " << contender.rounds.size() + 1 << ": " << contender.label << '\n';
    const Outcome outcome = run_process(launcher.command, launcher.environment);
    try {
        contender.rounds.push_back(parse_results(outcome.output));
    } catch (const std::exception& error) {
        throw std::runtime_error("the run on " + contender.label + " ended with status " +
                                 std::to_string(outcome.exit_status) + " and " +
                                 (outcome.output.empty() ? "no results" : error.what()));
    }
    return outcome.exit_status == 0;
}

void write_file(const std::string& path, const std::string& text) {
    if (path.empty()) return;
    std::ofstream file(path);
    if (!(file << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

Words chosen_workloads(const BenchOptions& options) {
    Words command = options.suite.arguments();
    command.insert(command.begin(), {sibling_program("yoke-workloads"), "--list"});
    const Outcome outcome = run_process(command, current_environment());
    if (outcome.exit_status != 0) throw std::runtime_error("the workloads cannot be listed");
    std::istringstream names(outcome.output);
    return {std::istream_iterator<std::string>(names), {}};
}

/// Yoke and then its peers, and what their environments name.
struct Field {
    std::deque<LoneDriver> drivers;
    std::vector<Launcher> launchers;

    explicit Field(const BenchOptions& options) {
        const Words command = workloads_command(options);
        launchers.push_back(
            {"Yoke", under_yoke(command, options.yoke_options), current_environment()});
        for (const std::string& library : options.peers)
            launchers.push_back({library, command, drivers.emplace_back(library).environment()});
        for (const std::string& member : options.lone_members) {
            launchers.push_back({member + " alone", under_yoke(command, {"--members", member}),
                                 current_environment()});
        }
    }
};

bool compare_start_up(BenchOptions options) {
    const Words workloads = chosen_workloads(options);
    options.suite.only.clear();
    std::cout << start_up_report(Field(options).launchers, workloads, options.rounds);
    return true;
}

bool compare(const BenchOptions& options) {
    if (options.start_up) return compare_start_up(options);
    const Field field(options);
    Contender yoke{"Yoke"};
    std::vector<Contender> peers;
    for (const Launcher& peer : std::span(field.launchers).subspan(1))
        peers.push_back({peer.label});
    // A bad path should fail now, not after the runs.
    write_file(options.json_file, "");

    bool passed = true;
    for (int round = 0; round < options.rounds; ++round) {
        passed &= run_round(yoke, field.launchers.front());
        for (size_t i = 0; i < peers.size(); ++i)
            passed &= run_round(peers[i], field.launchers[i + 1]);
        write_file(options.json_file, comparison_json(yoke, peers));
    }
    const bool are_members = options.peers.empty() && peers.size() > 1;
    std::cout << format_report(yoke, peers, options.suite.modes(), are_members);
    if (!passed) std::cout << "Some runs FAILED. Their workloads are left out of the summary.\n";
    return passed;
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
    try {
        return yoke::bench::compare(yoke::bench::parse_bench_options(argc, argv)) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "yoke-bench: " << error.what() << '\n';
        return 2;
    }
}
