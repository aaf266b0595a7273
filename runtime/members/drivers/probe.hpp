#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>

#include "compiler/client/child.hpp"
#include "runtime/members/drivers/probe_report.hpp"

namespace yoke::runtime {

using Variables = std::map<std::string, std::string>;

struct Prober {
    std::filesystem::path executable;
    unsigned seconds = 0;  ///< For a list. A test gets twice as long, and a measurement four times.
};

struct ProbeRequest {
    std::string library;
    ProbeTask task = ProbeTask::list;
    std::size_t device = 0;  ///< Its place among the library's.
    Variables variables;     ///< On top of this process's.
};

struct ProbeOutcome {
    /// False if `yoke-probe` itself could not start, which says nothing of the driver.
    bool has_run = false;
    /// Of a driver that crashed, hung or gave a wrong answer, or else of `yoke-probe`.
    std::string failure;
    std::string printed;  ///< After a failure.
    ProbeReport report;   ///< As far as it came.
};

/// A driver on trial in a child process. Several can run side by side.
class Probe {
public:
    Probe(const Prober& prober, const ProbeRequest& request);

    /// Waits for the report or the time limit, but not for the child's exit, which a GPU's driver
    /// makes slow. The destructor does that.
    ProbeOutcome wait();

private:
    unsigned seconds_;
    std::chrono::steady_clock::time_point deadline_;
    std::string executable_;
    std::string start_failure_;
    std::optional<compiler::Child> child_;
};

}  // namespace yoke::runtime
