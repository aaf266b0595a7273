#pragma once

#include <string>
#include <vector>

#include "runtime/members/device_profile.hpp"
#include "runtime/members/drivers/quirks.hpp"
#include "runtime/members/vendor_api.hpp"

namespace yoke::runtime {

inline constexpr const char* own_icd_suffix = "YOKE";

struct VendorDevice {
    VendorApi api;
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    DeviceProfile profile;
    std::string problem;  ///< Why it cannot be a member. Empty if it can.
    std::string remedy;
    Quirks quirks;
    std::size_t place = 0;       ///< Among its library's devices.
    int language_version = 120;  ///< As in `__OPENCL_C_VERSION__`.
    std::string address;         ///< HOST:PORT/INDEX, if it is on another machine.

    std::string server() const { return address.substr(0, address.find('/')); }
    /// Its name and identity follow.
    void set_address(std::string text);

    /// Whether it is close at hand, and has all that Yoke's own device promises to programs.
    bool is_fit_to_lead() const {
        return language_version >= 120 && profile.has_64_bit_integers && !profile.is_remote;
    }
};

struct VendorDriver {
    std::vector<VendorDevice> devices;
    std::string problem;  ///< Why there are no devices.
    std::string remedy;   ///< Empty for Yoke itself, and for a driver without its hardware.
    std::string path;
    std::string entry_kind;
};

/// Opens a driver's library for good, and lists its devices.
VendorDriver open_vendor_driver(const std::string& library, bool accepts_yoke = false);

using DriverMessageHandler = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

/// Throws ApiError.
cl_context create_context(const VendorDevice& device, DriverMessageHandler handler, void* data);

}  // namespace yoke::runtime
