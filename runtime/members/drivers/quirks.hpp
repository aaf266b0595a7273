#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "runtime/members/device_profile.hpp"

namespace yoke::runtime {

enum class Quirk : std::uint8_t {
    /// It crashes on releasing sub-buffers that partly overlap. Its kernels take a bare address, so
    /// sub-buffers one unit of alignment long serve, and those never do.
    needs_short_views,
    /// It may have `wait_group_events` only for OpenCL C 3.0, and abort on a kernel that wants
    /// another. Its copies have ended when they return, so a barrier serves.
    lacks_group_waits,
    /// See DeviceProfile.
    kernels_must_not_overlap,
    /// It has no locks, and runs commands on whichever thread waits for them.
    needs_one_call_at_a_time,
    /// It has a cache of its own, or its binaries lose something.
    needs_no_binary_cache,
    /// Yoke is tested on it, and a second context and build would cost half a second.
    needs_no_self_test,
    /// It takes the host's end of a rectangle or image for packed, whatever the pitches.
    ignores_host_pitches,
    /// See DeviceProfile.
    ignores_sub_buffer_offsets,
    /// Its fills hang or fault if they reach 2 GiB into a buffer.
    fills_only_near,
    count
};

/// What is known of a driver that it does not say itself.
class Quirks {
public:
    Quirks() = default;
    /// Goes by the profile's platform, driver version and type.
    explicit Quirks(const DeviceProfile& profile, bool is_remote = false);

    bool has(Quirk quirk) const { return set_[static_cast<std::size_t>(quirk)]; }
    std::vector<std::string> names() const;

private:
    std::bitset<static_cast<std::size_t>(Quirk::count)> set_;
};

/// How many times the usual limit a probe of that library gets.
unsigned patience_with(std::string_view library);

/// Single-precision lanes in one of a GPU's compute units: a guess to rank devices by.
unsigned gpu_lanes_per_compute_unit(const DeviceProfile& profile, cl_uint vendor_id);

}  // namespace yoke::runtime
