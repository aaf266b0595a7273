#pragma once

#include "runtime/core/kernel_code.hpp"

namespace yoke::runtime {

/// Divides one operation's tiles for a client that keeps its own partition. Any thread may use it.
class Partitioner {
public:
    /// A call with a partition has been submitted, with a ticket from a timed lane for each part.
    void note(std::span<const scheduler::MemberWeight> partition, std::span<const Ticket> tickets);

    /// A count for each member. It waits for the members' builds.
    std::vector<std::uint64_t> divide(KernelCode& code, std::uint64_t tiles);

private:
    struct Part {
        scheduler::MemberWeight tiles;
        Ticket ticket;
    };

    void learn_if_ended();
    std::vector<scheduler::MemberWeight> weights_for(KernelCode& code);

    std::mutex mutex_;
    std::vector<Part> being_timed_;
    /// Of the last call that was timed, in tiles a second.
    std::vector<scheduler::MemberWeight> speeds_;
};

}  // namespace yoke::runtime
