#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What `yoke-probe` finds out. It sends its whole report before each step and at the end, as
/// frames on the socket that is its standard input.
namespace yoke::runtime {

/// Raise it with any change to the arguments or the report.
constexpr std::string_view probe_argument = "--probe=1";

enum class ProbeTask : std::uint8_t {
    list,     ///< Open the library and list its devices.
    test,     ///< Then run the self-test on one of them.
    measure,  ///< Then time it too.
};

struct DeviceLimit {
    std::string name;
    std::uint64_t value = 0;
};

struct DeviceReport {
    std::string name;
    std::string type;
    std::string platform;
    std::string version;
    std::string language_version;
    std::string driver_version;
    std::string profile;
    bool has_host_memory = false;
    std::vector<std::string> extensions;
    std::vector<std::string> quirks;
    std::vector<DeviceLimit> limits;
    std::string problem;
    std::string remedy;
};

/// A figure that was not measured is zero.
struct TestReport {
    std::string error;  ///< Of a call that the driver refused.
    bool is_right = false;
    bool is_wrong = false;  ///< Neither, if the kernel did not run.
    std::uint64_t source_build_ns = 0;
    std::uint64_t binary_build_ns = 0;
    std::uint64_t launch_ns = 0;
    std::uint64_t upload_bytes_per_second = 0;
    std::uint64_t download_bytes_per_second = 0;
};

struct ProbeReport {
    std::string step;  ///< What it is about to do. Empty at the end.
    std::string path;
    std::string entry_kind;
    std::string problem;
    std::string remedy;  ///< Empty if nothing is wrong with the driver.
    std::vector<DeviceReport> devices;
    TestReport test;
};

void fields(auto& archive, DeviceLimit& limit) {
    archive(limit.name, limit.value);
}

void fields(auto& archive, DeviceReport& device) {
    auto& [name, type, platform, version, language, driver, profile, has_host_memory, extensions,
           quirks, limits, problem, remedy] = device;
    archive(name, type, platform, version, language, driver, profile, has_host_memory, extensions,
            quirks, limits, problem, remedy);
}

void fields(auto& archive, TestReport& test) {
    auto& [error, is_right, is_wrong, source_build, binary_build, launch, upload, download] = test;
    archive(error, is_right, is_wrong, source_build, binary_build, launch, upload, download);
}

void fields(auto& archive, ProbeReport& report) {
    auto& [step, path, entry_kind, problem, remedy, devices, test] = report;
    archive(step, path, entry_kind, problem, remedy, devices, test);
}

}  // namespace yoke::runtime
