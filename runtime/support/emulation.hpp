#pragma once

#include <cstdint>

#include "runtime/support/clock.hpp"

namespace yoke::runtime {

/// How much slower a member is to seem than it is.
struct Emulation {
    double slow = 1;
    double link_bytes_per_second = 0;  ///< Zero for the real link's.

    bool is_on() const { return *this != Emulation{}; }

    /// How long an operation should take, given how long it did.
    std::uint64_t kernel_ns(std::uint64_t real_ns) const;
    std::uint64_t transfer_ns(std::uint64_t real_ns, std::uint64_t size_bytes) const;

    bool operator==(const Emulation&) const = default;
};

/// The times of a part of an emulated member that does one thing at a time, such as one direction
/// of its link. Call plan() and then conclude() for each operation.
///
/// A thread wakes late. If another operation is waiting, that one is taken to have started on time,
/// and nothing is lost. If not, the lateness is owed, and comes off the delays of later operations.
class EmulatedTimeline {
public:
    struct Operation {
        std::uint64_t ready_ns = 0;  ///< When all that it follows had ended.
        TimeSpan real;
        std::uint64_t wanted_ns = 0;  ///< No less than it really took.
        bool is_exact = false;        ///< It neither owes nor repays.
    };

    /// Returns when it should end, which is never before it really did.
    std::uint64_t plan(const Operation& operation);

    /// Returns the times to report. `now_ns` is no earlier than the planned end.
    TimeSpan conclude(std::uint64_t now_ns, bool another_waits);

private:
    TimeSpan latest_;
    bool latest_is_exact_ = false;
    std::uint64_t owed_ns_ = 0;
};

}  // namespace yoke::runtime
