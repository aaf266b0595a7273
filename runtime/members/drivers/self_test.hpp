#pragma once

#include <functional>

#include "runtime/members/drivers/probe_report.hpp"
#include "runtime/members/vendor_driver.hpp"

namespace yoke::runtime {

/// Builds, runs and checks a small kernel, and with `measures` times the device. It calls
/// `announce` before each step, and fills in `report` as it goes. Only for a process that is about
/// to end, since it releases nothing.
void test_device(const VendorDevice& device, bool measures, TestReport& report,
                 const std::function<void(const char* step)>& announce);

}  // namespace yoke::runtime
