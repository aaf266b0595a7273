#include "bench/options.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace yoke::bench {
namespace {

void add_suite_options(CLI::App& app, SuiteOptions& suite) {
    app.option_defaults()->always_capture_default();
    app.add_option("--size", suite.size_name, "Problem sizes: for CI, a few cores or a large GPU")
        ->check(CLI::IsMember({"test", "cpu", "gpu"}));
    app.add_option("--repeats", suite.repeats, "Timings behind each median")
        ->check(CLI::Range(1, 1000));
    app.add_option("--only", suite.only, "Comma-separated workloads to run")
        ->delimiter(',')
        ->default_str("all");
    app.add_flag("--kernels-only", suite.skip_round_trips, "Do not time round trips");
}

void parse_or_exit(CLI::App& app, int argc, char** argv) {
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        std::exit(app.exit(error) == 0 ? 0 : 2);
    }
}

SuiteOptions parse_without_round_trips(const char* description, int argc, char** argv) {
    SuiteOptions options;
    CLI::App app(description);
    add_suite_options(app, options);
    app.remove_option(app.get_option("--kernels-only"));
    parse_or_exit(app, argc, argv);
    return options;
}

}  // namespace

Size SuiteOptions::size() const {
    if (size_name == "test") return Size::test;
    return size_name == "cpu" ? Size::cpu : Size::gpu;
}

std::vector<Mode> SuiteOptions::modes() const {
    if (skip_round_trips) return {kernels_only};
    return {all_modes.begin(), all_modes.end()};
}

std::vector<std::string> SuiteOptions::arguments() const {
    std::vector<std::string> words{"--size", size_name, "--repeats", std::to_string(repeats)};
    for (const std::string& name : only) words.push_back("--only=" + name);
    if (skip_round_trips) words.emplace_back("--kernels-only");
    return words;
}

WorkloadsOptions parse_workloads_options(int argc, char** argv) {
    WorkloadsOptions options;
    CLI::App app("Checks and times OpenCL workloads on the first platform's first device.");
    add_suite_options(app, options.suite);
    app.add_flag("--check-only", options.check_only, "Check one round trip, and time nothing");
    app.add_flag("--list", options.list, "List the workloads, and with --json their kernels");
    app.add_flag("--json", options.json, "Print JSON in place of the table");
    parse_or_exit(app, argc, argv);
    return options;
}

PoolOptions parse_pool_options(int argc, char** argv) {
    PoolOptions options;
    CLI::App app("Checks and times jobs whose buffers are larger than a member's memory.");
    app.add_option("--cap", options.cap_bytes, "The member's mem=, such as 64M")
        ->transform(CLI::AsSizeValue(false))
        ->check(CLI::Range(uint64_t{16} << 10, uint64_t{1} << 40))
        ->required();
    app.add_option("--stream", options.stream_bytes,
                   "Time a triad over this much data against the link's pinned rate")
        ->transform(CLI::AsSizeValue(false));
    app.add_option("--repeats", options.repeats, "Timings behind each median")
        ->check(CLI::Range(1, 1000));
    parse_or_exit(app, argc, argv);
    return options;
}

SuiteOptions parse_mixes_options(int argc, char** argv) {
    return parse_without_round_trips(
        "Checks and times programs whose parts suit different members.", argc, argv);
}

SuiteOptions parse_algebra_options(int argc, char** argv) {
    return parse_without_round_trips("Times matrix expressions beside hand-written OpenCL.", argc,
                                     argv);
}

BenchOptions parse_bench_options(int argc, char** argv) {
    BenchOptions options;
    CLI::App app("Runs yoke-workloads on Yoke and on other OpenCL drivers in turn, and compares.");
    app.footer("Arguments after -- are options for `yoke run`.");
    CLI::App& against = *app.add_option_group("Peers");
    against.add_option("--peer", options.peers,
                       "A driver's library, by name or path; may be repeated");
    against.add_option("--alone", options.lone_members,
                       "A member for Yoke to run on alone; may be repeated");
    against.require_option();
    add_suite_options(app, options.suite);
    app.add_option("--rounds", options.rounds, "Processes to run for each platform")
        ->check(CLI::Range(1, 1000));
    CLI::Option* json = app.add_option("--json", options.json_file,
                                       "Also write every round's results to this file");
    app.add_flag("--start-up", options.start_up, "Time source to first result, cold and cached")
        ->excludes(json);

    char** const separator = std::find(argv + 1, argv + argc, std::string_view("--"));
    if (separator != argv + argc) options.yoke_options.assign(separator + 1, argv + argc);
    parse_or_exit(app, separator - argv, argv);
    return options;
}

}  // namespace yoke::bench
