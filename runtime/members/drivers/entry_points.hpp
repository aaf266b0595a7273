#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/members/vendor_api.hpp"

namespace yoke::runtime {

/// Why a driver cannot be used, and what its user can do about it.
struct DriverProblem : std::runtime_error {
    DriverProblem(const std::string& problem, const char* advice)
        : std::runtime_error(problem), remedy(advice) {}
    const char* remedy;
};

struct OpenedPlatform {
    cl_platform_id id;
    VendorApi api;
};

struct OpenedLibrary {
    std::string path;
    const char* entry_kind;  ///< How its functions were found.
    std::vector<OpenedPlatform> platforms;
};

/// Opens a library for good. It may be an ICD, export OpenCL's functions itself, or hand them out
/// as a Pixel phone's does. Throws DriverProblem.
OpenedLibrary open_driver_library(const std::string& library);

/// 120 for "OpenCL 1.2 ..." and "OpenCL C 1.2 ...". Zero for any other text.
int opencl_version_in(const std::string& text);

/// For a device that is older than its platform.
void forget_1_2_functions(VendorApi& api);

}  // namespace yoke::runtime
