#pragma once

#include <list>

#include "compiler/client/cache_folder.hpp"
#include "runtime/members/drivers/probe.hpp"

namespace yoke::runtime {

/// Whether drivers are safe to call in this process, from the cache or else from a probe.
class Verdicts {
public:
    /// A prober with no time makes every driver pass.
    Verdicts(Prober prober, const compiler::Cache& cache);

    /// For each request, why the driver must be left alone, or nothing. Probes run side by side.
    std::vector<std::string> failures(const std::vector<ProbeRequest>& requests);

    /// Replaces the verdict. A measurement counts as a test.
    void record(const ProbeRequest& request, const ProbeOutcome& outcome) const;

private:
    std::optional<std::string> recall(const ProbeRequest& request) const;

    Prober prober_;
    compiler::CacheFolder cache_;
    std::list<Probe> probes_;  ///< Kept so that they exit while the caller goes on.
};

}  // namespace yoke::runtime
