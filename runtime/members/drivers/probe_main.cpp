// yoke-probe opens one driver, reports on it and exits. See docs/drivers.md.

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "compiler/client/protocol.hpp"
#include "runtime/members/drivers/self_test.hpp"

namespace yoke::runtime {
namespace {

DeviceReport report_on(const VendorDevice& device) {
    const DeviceProfile& profile = device.profile;
    const auto text = [&](cl_device_info name) {
        return query_text(device.api.clGetDeviceInfo, device.device, name);
    };
    return {profile.name,
            profile.type_name(),
            profile.platform_name,
            text(CL_DEVICE_VERSION),
            text(CL_DEVICE_OPENCL_C_VERSION),
            profile.driver_version,
            text(CL_DEVICE_PROFILE),
            profile.has_host_memory,
            profile.extensions,
            device.quirks.names(),
            {{"compute_units", profile.compute_units},
             {"clock_mhz", profile.clock_mhz},
             {"max_group_items", profile.max_group_items},
             {"global_memory_bytes", profile.global_memory_bytes},
             {"max_allocation_bytes", profile.max_allocation_bytes},
             {"local_memory_bytes", profile.local_memory_bytes},
             {"max_constant_bytes", profile.max_constant_bytes},
             {"max_image_width", profile.images.max_2d[0]}},
            device.problem,
            device.remedy};
}

void probe(int socket, const std::string& library, ProbeTask task, std::size_t index) {
    ProbeReport report;
    const auto announce = [&](const char* step) {
        report.step = step;
        if (!compiler::send_frame(socket, compiler::wire::encode(report), [] { return true; }))
            _exit(EXIT_FAILURE);
    };
    announce("listing its devices");
    // The doctor measures the CPU engine through Yoke's own library.
    const VendorDriver driver = open_vendor_driver(library, task == ProbeTask::measure);
    report.path = driver.path;
    report.entry_kind = driver.entry_kind;
    report.problem = driver.problem;
    report.remedy = driver.remedy;
    for (const VendorDevice& device : driver.devices) report.devices.push_back(report_on(device));
    if (task != ProbeTask::list && index < driver.devices.size()) {
        test_device(driver.devices[index], task == ProbeTask::measure, report.test, announce);
    } else if (task != ProbeTask::list) {
        report.test.error = driver.problem.empty() ? "the device has gone" : driver.problem;
    }
    announce("");
}

}  // namespace
}  // namespace yoke::runtime

int main(int count, char** arguments) {
    using namespace yoke::runtime;
    if (count != 6 || arguments[1] != probe_argument) {
        std::fputs("yoke-probe is run by the Yoke that it was built with; try yoke doctor.\n",
                   stderr);
        return EXIT_FAILURE;
    }
    const auto number = [&](int index) { return std::strtoul(arguments[index], nullptr, 10); };
    // The parent keeps the time, unless it has been killed.
    alarm(number(5) + 10);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    // Nothing that the driver reads or starts may reach the socket.
    const int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    probe(socket, arguments[2], static_cast<ProbeTask>(number(3)), number(4));
    _exit(EXIT_SUCCESS);  // Drivers' exit handlers are not on trial.
}
