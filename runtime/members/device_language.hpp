#pragma once

#include "runtime/members/device_profile.hpp"

namespace yoke::runtime {

/// The optional parts of OpenCL C that the device offers.
struct DeviceLanguage {
    std::vector<std::string> extensions;
    std::vector<std::string> features;

    /// As a compiler::DeviceDialect lists them.
    std::vector<std::string> all_names() const;
};

DeviceLanguage language_led_by(const DeviceProfile& lead);

}  // namespace yoke::runtime
