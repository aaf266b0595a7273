#include "runtime/core/balancer.hpp"

#include "runtime/core/policy_plugin.hpp"
#include "runtime/core/profile_file.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

std::vector<std::string> names_in(const Team& team) {
    std::vector<std::string> names;
    names.reserve(team.members.size());
    for (const auto& member : team.members) names.push_back(member->name());
    return names;
}

}  // namespace

std::unique_ptr<BalancePolicy> make_balance_policy(const PolicyChoice& choice,
                                                   std::span<const std::string> members) {
    const PolicyParameters& given = choice.parameters;
    switch (choice.policy) {
        case Policy::profile:
            return std::make_unique<ProfilePolicy>(read_profile(given.file, members));
        case Policy::dynamic: return std::make_unique<DynamicPolicy>(given.chunks);
        case Policy::guided: return std::make_unique<GuidedPolicy>(given.factor, given.least_slabs);
        case Policy::adaptive: return std::make_unique<AdaptivePolicy>(given.smoothing);
        default: return load_policy_plugin(given.file, given.plugin_text);
    }
}

Balancer::Balancer(const PolicyChoice& choice, const Team& team)
    : choice_(choice),
      member_names_(names_in(team)),
      policy_(make_balance_policy(choice, member_names_)) {}

Chunks Balancer::plan(const LaunchFacts& launch) {
    const std::scoped_lock lock(mutex_);
    Chunks chunks = policy_->plan(launch);
    if (const std::string fault = fault_in(chunks, launch); !fault.empty()) {
        if (kernels_with_faults_.insert(launch.kernel).second) {
            log(LogLevel::error,
                "the plan of the policy {} for {} is refused, and the launch runs whole: it {}",
                choice_.text, launch.kernel, fault);
        }
        return {};
    }
    std::erase_if(chunks, [](const Chunk& chunk) { return chunk.slabs.empty(); });
    return chunks;
}

void Balancer::observe(const LaunchFacts& launch, const Chunks& chunks) {
    const std::scoped_lock lock(mutex_);
    policy_->observe(launch, chunks);
}

void Balancer::save_profile() {
    if (choice_.policy != Policy::adaptive || choice_.parameters.file.empty()) return;
    const std::scoped_lock lock(mutex_);
    const RateTable& rates = static_cast<const AdaptivePolicy&>(*policy_).rates();
    if (rates.empty()) {
        return log(LogLevel::warn, "no launch was split, so {} is not written",
                   choice_.parameters.file.string());
    }
    write_profile(choice_.parameters.file, member_names_, rates);
}

}  // namespace yoke::runtime
