#pragma once

#include <string>
#include <vector>

#include "runtime/members/device_profile.hpp"
#include "runtime/members/vendor_api.hpp"

namespace yoke::runtime {

inline constexpr const char* own_icd_suffix = "YOKE";

struct VendorDevice {
    VendorApi api;
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    DeviceProfile profile;
    std::string problem;  ///< Why it cannot be a member. Empty if it can.
    /// NVIDIA's driver (580) crashes on releasing sub-buffers that partly overlap. Its kernels take
    /// a bare address, so sub-buffers one unit of alignment long serve, and those never do.
    bool needs_short_views = false;
    /// Some PoCL releases before 7.0 have `wait_group_events` only for OpenCL C 3.0, and abort on a
    /// kernel that wants another. Their copies have ended when they return, so a barrier serves.
    bool lacks_group_waits = false;
};

struct VendorDriver {
    std::vector<VendorDevice> devices;
    std::string problem;     ///< Why there are no devices.
    bool is_broken = false;  ///< As opposed to Yoke itself, or a driver without its hardware.
};

/// Opens an ICD library for good, and lists its devices.
VendorDriver open_vendor_driver(const std::string& library);

}  // namespace yoke::runtime
