#pragma once

#include "runtime/members/device_profile.hpp"

namespace yoke::runtime {

/// The work-items that the engine keeps in lockstep for kernels that rely on it.
inline constexpr std::uint64_t engine_warp_items = 32;

/// The width of the processor's vector registers.
unsigned engine_vector_bytes();

/// The CPU engine with that many threads, or one for each core that the process may use if zero.
DeviceProfile engine_profile(unsigned threads = 0);

/// The engine's answer to clGetDeviceInfo; empty if it has none.
std::vector<std::byte> engine_device_info(const DeviceProfile& profile, cl_device_info name);

}  // namespace yoke::runtime
