#pragma once

#include <mutex>
#include <set>

#include "runtime/members/team.hpp"
#include "runtime/support/policy_choice.hpp"
#include "scheduler/balance.hpp"

namespace yoke::runtime {

/// For a choice that deals out chunks. Throws std::invalid_argument if its profile or plug-in is
/// bad.
std::unique_ptr<scheduler::BalancePolicy> make_balance_policy(const PolicyChoice& choice,
                                                              std::span<const std::string> members);

/// The process's one policy, where that deals out chunks. Any thread may use it.
class Balancer {
public:
    /// Throws as make_balance_policy() does.
    Balancer(const PolicyChoice& choice, const Team& team);

    /// A valid plan without empty chunks. Or none, with the policy's fault logged once for each
    /// kernel.
    scheduler::Chunks plan(const scheduler::LaunchFacts& launch);

    bool learns() const { return policy_->learns(); }
    void observe(const scheduler::LaunchFacts& launch, const scheduler::Chunks& chunks);

    /// Writes the profile, if one is being recorded and anything was measured.
    void save_profile();

private:
    const PolicyChoice& choice_;
    std::vector<std::string> member_names_;
    std::mutex mutex_;
    std::unique_ptr<scheduler::BalancePolicy> policy_;
    std::set<std::string> kernels_with_faults_;
};

}  // namespace yoke::runtime
