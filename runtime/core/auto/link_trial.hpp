#pragma once

#include "runtime/members/member.hpp"

namespace yoke::runtime {

struct LinkSpeed {
    double round_trip_seconds = 1;
    double bytes_per_second = 1e3;
};

/// Times transfers to and from a member, for about 50 ms and two dozen round trips. If that fails,
/// it gives figures that keep work away.
LinkSpeed time_link(Member& member);

}  // namespace yoke::runtime
