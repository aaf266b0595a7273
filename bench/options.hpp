// The programs' command lines, in one place because they share options.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/results.hpp"
#include "bench/harness/size.hpp"

namespace yoke::bench {

/// What to run and how often. yoke-bench passes these on to yoke-workloads.
struct SuiteOptions {
    std::string size_name = "cpu";
    std::vector<std::string> only;
    int repeats = 5;
    bool skip_round_trips = false;

    Size size() const;
    std::vector<Mode> modes() const;
    /// The arguments that give yoke-workloads these options.
    std::vector<std::string> arguments() const;
};

struct WorkloadsOptions {
    SuiteOptions suite;
    bool check_only = false;
    bool json = false;
    bool list = false;
};

struct BenchOptions {
    SuiteOptions suite;
    std::vector<std::string> peers;
    std::vector<std::string> lone_members;
    int rounds = 3;
    bool start_up = false;
    std::string json_file;
    std::vector<std::string> yoke_options;
};

struct PoolOptions {
    uint64_t cap_bytes = 0;
    uint64_t stream_bytes = 0;  ///< Zero to compare sizes instead.
    int repeats = 3;
};

// After --help or a bad argument, these print a message and end the process.
WorkloadsOptions parse_workloads_options(int argc, char** argv);
BenchOptions parse_bench_options(int argc, char** argv);
PoolOptions parse_pool_options(int argc, char** argv);
SuiteOptions parse_mixes_options(int argc, char** argv);
SuiteOptions parse_algebra_options(int argc, char** argv);

}  // namespace yoke::bench
