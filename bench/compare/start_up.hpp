#pragma once

#include <string>
#include <vector>

namespace yoke::bench {

/// How to start `yoke-workloads --json` on one platform.
struct Launcher {
    std::string label;
    std::vector<std::string> command;
    std::vector<std::string> environment;
};

/// Times each workload from source to its first result, in a process of its own: with empty caches,
/// and again with what that left in them. The first launcher is Yoke's. Throws if a run fails.
std::string start_up_report(const std::vector<Launcher>& launchers,
                            const std::vector<std::string>& workloads, int rounds);

}  // namespace yoke::bench
