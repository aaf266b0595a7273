#pragma once

#include "scheduler/balance.hpp"
#include "scheduler/simulator/recording.hpp"

namespace yoke::scheduler {

struct SimulatedMachine {
    MachineCosts costs;
    std::vector<MemberFacts> members;
};

struct SimulatedPolicy {
    enum class Kind : std::uint8_t {
        automatic,
        warm_automatic,  ///< With what it learnt from the same run before.
        by_weight,
        single,
        dealing,
    };
    Kind kind = Kind::automatic;
    BalancePolicy* dealer = nullptr;
};

/// What a run comes to.
struct RunSummary {
    struct Member {
        double groups = 0;
        double busy_seconds = 0;
        double bytes_in = 0;
        double bytes_out = 0;
    };
    struct Kernel {
        std::uint64_t launches = 0;
        std::uint64_t split_launches = 0;
        double seconds = 0;
    };

    double seconds = 0;  ///< From the first call to the end of the last command.
    double busy_seconds = 0;
    std::vector<Member> members;
    std::vector<Kernel> kernels;  ///< As in the Recording.
};

/// Replays the calls, with the policy placing each launch. Throws std::runtime_error if a dealer's
/// plan is faulty.
RunSummary simulate(const Recording& recording, const SimulatedMachine& machine,
                    SimulatedPolicy policy);

}  // namespace yoke::scheduler
