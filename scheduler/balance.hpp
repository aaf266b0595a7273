#pragma once

#include <span>
#include <string>
#include <vector>

#include "scheduler/split.hpp"

/// What a load-balancing policy is asked, and what it answers. A launch is cut along one axis into
/// slabs, and a policy deals those out.
namespace yoke::scheduler {

inline constexpr std::size_t max_chunks = 1024;

struct MemberFacts {
    std::string name;
    double weight = 1;
    double peak_rate = 1;
    bool can_run = true;
};

struct LaunchFacts {
    std::string kernel;
    std::uint64_t work_items = 1;
    std::uint64_t slabs = 1;
    std::uint64_t groups_per_slab = 1;
    std::vector<MemberFacts> members;  ///< By id. Two or more can run the launch.

    /// Of those that can run it.
    std::vector<MemberWeight> weights() const;
};

/// Not thread-safe.
class BalancePolicy {
public:
    virtual ~BalancePolicy() = default;

    virtual Chunks plan(const LaunchFacts& launch) = 0;

    /// Launches wait for their chunks if it does.
    virtual bool learns() const { return false; }
    /// The chunks that ran, with their members and times. They may not be those of the plan.
    virtual void observe(const LaunchFacts& /*launch*/, const Chunks& /*chunks*/) {}
};

/// Why a plan does not run each slab once on a member that can. Empty if it does.
std::string fault_in(const Chunks& plan, const LaunchFacts& launch);

/// One chunk for each member, in proportion.
Chunks chunks_by_weight(std::uint64_t slabs, std::span<const MemberWeight> weights);

bool is_one_for_each_member(const Chunks& chunks);

/// For such a plan: weights, in the order of the slabs, that divide them exactly as it does.
std::vector<MemberWeight> weights_of(Chunks chunks);

/// A valid plan as one chunk for each member. Anybody's chunks are shared out by weight.
Chunks gathered(const Chunks& plan, const LaunchFacts& launch);

}  // namespace yoke::scheduler
