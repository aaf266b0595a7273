#pragma once

#include "runtime/members/drivers/probe_report.hpp"
#include "runtime/support/settings.hpp"

namespace yoke::cli {

/// Both are empty if all is well.
struct Complaint {
    std::string problem;
    std::string remedy;
};

struct DeviceFindings {
    runtime::DeviceReport facts;
    runtime::TestReport test;
    Complaint complaint;
};

struct DriverFindings {
    std::string library;
    std::string found_through;
    std::string path;
    std::string entry_kind;
    std::string note;  ///< Why a sound driver has no device.
    Complaint complaint;
    std::vector<DeviceFindings> devices;
};

/// Tries the drivers, the servers among the members, and the CPU engine, one process at a time. The
/// runtime's verdicts on the drivers are replaced.
std::vector<DriverFindings> examine_drivers(const runtime::Settings& settings);

}  // namespace yoke::cli
