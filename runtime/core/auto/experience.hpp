#pragma once

#include <unordered_map>

#include "compiler/client/cache_folder.hpp"
#include "runtime/core/auto/backlog.hpp"
#include "runtime/core/auto/kernel_history.hpp"
#include "runtime/members/team.hpp"

namespace yoke::runtime {

/// All that `auto` knows of a team: its costs, its backlog and its kernels' histories, which come
/// from the cache and go back to it. Any thread may use it.
class Experience {
public:
    /// A cache that is off keeps what is learnt within the process.
    Experience(const Team& team, const compiler::Cache& cache);

    const scheduler::MachineCosts& costs() const { return costs_; }
    bool has_rivals() const { return has_rivals_; }
    Backlog& backlog() { return backlog_; }

    /// `kernel` is any text that tells it from other kernels.
    std::shared_ptr<KernelHistory> history_of(const std::string& kernel);

    /// Asks the drivers for times.
    void save();

private:
    std::string key_of(const std::string& subject) const;
    std::vector<scheduler::RateMeter*> meters() const;

    const Team& team_;
    scheduler::MachineCosts costs_;
    bool has_rivals_ = false;
    Backlog backlog_;
    std::string team_identity_;
    compiler::CacheFolder cache_;
    std::mutex mutex_;
    std::unordered_map<std::string, std::shared_ptr<KernelHistory>> histories_;  ///< By key.
};

}  // namespace yoke::runtime
