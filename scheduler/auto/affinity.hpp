#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "scheduler/split.hpp"

namespace yoke::scheduler {

/// What the application itself has moved.
struct HostTraffic {
    double calls = 0;
    double copied_bytes = 0;
    double mapped_bytes = 0;  ///< These move only if a member has memory of its own.

    HostTraffic& operator+=(const HostTraffic& more) {
        return *this = {calls + more.calls, copied_bytes + more.copied_bytes,
                        mapped_bytes + more.mapped_bytes};
    }
    HostTraffic operator/(double launches) const {
        return {calls / launches, copied_bytes / launches, mapped_bytes / launches};
    }
};

/// How long the application's large copies took, if they all went to or from one member.
struct TimedCopies {
    MemberId member{};
    double bytes = 0;
    double seconds = 0;

    TimedCopies& operator+=(const TimedCopies& more) {
        if (more.bytes == 0) return *this;
        if (more.member != member) return *this = more;
        return *this = {member, bytes + more.bytes, seconds + more.seconds};
    }
};

/// Where a launch can run: whole on the member of that index or, one past the last, split.
using Place = std::size_t;

/// What `auto` keeps with a buffer. Through it, kernels that share data decide together.
struct Affinity {
    HostTraffic traffic;  ///< Both are since the last decision.
    TimedCopies copies;
    /// By place: the time that its launches would have saved there. Empty for none.
    std::vector<double> credit;
    std::optional<Place> place;  ///< Of its last launch.
    /// Of its last split launch.
    std::shared_ptr<const std::vector<MemberWeight>> partition;
    /// Where to put it when the application next writes all of it, since that move is free.
    std::optional<MemberId> next_home;

    /// Whether the application has moved so much that a short launch should not go on unasked.
    bool has_much_traffic() const { return traffic.copied_bytes + traffic.mapped_bytes >= 4 << 20; }

    void note_copy(std::uint64_t bytes) { traffic += {1, static_cast<double>(bytes), 0}; }
    void note_map(std::uint64_t bytes) { traffic += {1, 0, static_cast<double>(bytes)}; }
};

}  // namespace yoke::scheduler
