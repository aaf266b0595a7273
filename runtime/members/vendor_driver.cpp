#include "runtime/members/vendor_driver.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <mutex>

#include "runtime/members/drivers/entry_points.hpp"
#include "runtime/support/text.hpp"

namespace yoke::runtime {
namespace {

std::recursive_mutex& turn_mutex() {
    static auto* const mutex = new std::recursive_mutex;
    return *mutex;
}

/// Puts a function in one slot that calls the driver's own under turn_mutex().
template <auto slot, class Result, class... Arguments>
void take_turns_at(Result(CL_API_CALL*& function)(Arguments...)) {
    if (!function) return;
    static const auto original = function;
    if (function != original) return;  // Another copy of the driver.
    function = [](Arguments... arguments) {
        const std::scoped_lock lock(turn_mutex());
        return original(arguments...);
    };
}

void take_turns(VendorApi& api) {
#define YOKE_TAKE_TURNS(function) take_turns_at<&VendorApi::function>(api.function);
    YOKE_VENDOR_FUNCTIONS(YOKE_TAKE_TURNS)
}

class DeviceQuery {
public:
    explicit DeviceQuery(const VendorDevice& device) : device_(device) {}

    template <class Value>
    Value value(cl_device_info name) const {
        return query_value<Value>(device_.api.clGetDeviceInfo, device_.device, name);
    }
    cl_uint count(cl_device_info name) const { return std::max(value<cl_uint>(name), 1U); }
    std::string text(cl_device_info name) const {
        return std::string(trimmed(query_text(device_.api.clGetDeviceInfo, device_.device, name)));
    }

private:
    const VendorDevice& device_;
};

unsigned lanes_per_compute_unit(const DeviceProfile& profile, const DeviceQuery& query) {
    if (!profile.is_gpu()) return query.count(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    return gpu_lanes_per_compute_unit(profile, query.value<cl_uint>(CL_DEVICE_VENDOR_ID));
}

std::string identity_of(const DeviceProfile& profile, const DeviceQuery& query,
                        std::size_t ordinal) {
    using Uuid = std::array<unsigned char, CL_UUID_SIZE_KHR>;
    if (profile.is_gpu() && profile.has_extension("cl_khr_device_uuid")) {
        const auto uuid = query.value<Uuid>(CL_DEVICE_UUID_KHR);
        if (uuid != Uuid{}) return fmt::format("{:02x}", fmt::join(uuid, ""));
    }
    return fmt::format("{}/{}/{}/{}", profile.platform_name, profile.driver_version, profile.name,
                       ordinal);
}

ImageLimits image_limits_of(const DeviceProfile& profile, const DeviceQuery& query) {
    if (!query.value<cl_bool>(CL_DEVICE_IMAGE_SUPPORT)) return {};
    const auto size = [&](cl_device_info name) { return query.value<std::size_t>(name); };
    const auto alignment = [&](cl_device_info name) {
        return profile.has_extension("cl_khr_image2d_from_buffer") ? query.count(name) : 0;
    };
    return {{size(CL_DEVICE_IMAGE2D_MAX_WIDTH), size(CL_DEVICE_IMAGE2D_MAX_HEIGHT)},
            {size(CL_DEVICE_IMAGE3D_MAX_WIDTH), size(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
             size(CL_DEVICE_IMAGE3D_MAX_DEPTH)},
            size(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE),
            size(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
            query.value<cl_uint>(CL_DEVICE_MAX_READ_IMAGE_ARGS),
            query.value<cl_uint>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS),
            query.value<cl_uint>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS),
            query.value<cl_uint>(CL_DEVICE_MAX_SAMPLERS),
            alignment(CL_DEVICE_IMAGE_PITCH_ALIGNMENT),
            alignment(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT)};
}

void find_problem(VendorDevice& device, const DeviceQuery& query) {
    const DeviceProfile& profile = device.profile;
    constexpr const char* newer_driver = "Install a newer release of the driver";
    const auto note = [&](const char* problem, const char* remedy) {
        device.problem = problem;
        device.remedy = remedy;
    };
    if (!query.value<cl_bool>(CL_DEVICE_AVAILABLE)) {
        note("its driver says that it is not available",
             "Check that you may open the device, and that no other program holds it alone");
    } else if (!query.value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE)) {
        note("it has no compiler", "Install the driver's compiler, if it has one");
    } else if (!query.value<cl_bool>(CL_DEVICE_ENDIAN_LITTLE)) {
        note("it is big-endian", "Use the device directly");
    } else if (query.value<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64) {
        note("its addresses are not 64 bits wide", "Install a 64-bit driver, if there is one");
    } else if (opencl_version_in(query.text(CL_DEVICE_VERSION)) < 110) {
        note("it is older than OpenCL 1.1", newer_driver);
    } else if (profile.max_group_items == 0 || scheduler::volume(profile.max_local_size) == 0) {
        note("it does not report its work-group limits", newer_driver);
    }
}

/// What older and smaller devices lack or share.
void note_oddities(VendorDevice& device, const DeviceQuery& query) {
    DeviceProfile& profile = device.profile;
    if (opencl_version_in(query.text(CL_DEVICE_VERSION)) < 120) {
        forget_1_2_functions(device.api);
        device.language_version = 110;
    }
    if (!device.api.clCreateImage || !device.api.clEnqueueFillImage ||
        device.quirks.has(Quirk::ignores_host_pitches))
        profile.images = {};
    profile.has_64_bit_integers = query.text(CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE" ||
                                  profile.has_extension("cles_khr_int64");
    profile.has_host_memory =
        profile.is_cpu() || query.value<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY);
    profile.is_coherent =
        profile.is_cpu() || (profile.has_host_memory &&
                             (query.value<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) &
                              CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0);
}

bool is_remote(const DeviceQuery& query) {
    return lower_case(query.text(CL_DEVICE_VERSION)).find("pocl-remote") != std::string::npos;
}

/// PoCL-Remote passes on the server's answers, but a CPU there is an accelerator from here: it has
/// cores and memory of its own. `index` counts the library's remote devices.
void note_server(VendorDevice& device, std::size_t index) {
    const char* given = std::getenv(fmt::format("POCL_REMOTE{}_PARAMETERS", index).c_str());
    device.set_address(given ? split_text(given, '#')[0] : "another machine");
    DeviceProfile& profile = device.profile;
    if (profile.is_cpu()) profile.type = CL_DEVICE_TYPE_ACCELERATOR;
    profile.has_host_memory = profile.is_coherent = false;
    profile.is_remote = true;
}

void describe(VendorDevice& device, std::size_t ordinal) {
    const DeviceQuery query(device);
    DeviceProfile& profile = device.profile;
    profile.name = query.text(CL_DEVICE_NAME);
    profile.driver_version = query.text(CL_DRIVER_VERSION);
    profile.type = query.value<cl_device_type>(CL_DEVICE_TYPE);
    profile.compute_units = query.count(CL_DEVICE_MAX_COMPUTE_UNITS);
    profile.clock_mhz = query.count(CL_DEVICE_MAX_CLOCK_FREQUENCY);
    profile.max_group_items = query.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    profile.global_memory_bytes = query.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
    profile.max_allocation_bytes = query.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    profile.local_memory_bytes = query.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
    profile.max_constant_bytes = query.value<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    profile.alignment_bytes = std::max(query.count(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 128U);
    profile.extensions = split_text(query.text(CL_DEVICE_EXTENSIONS), ' ');
    std::erase(profile.extensions, "");
    profile.images = image_limits_of(profile, query);
    const auto sizes = query.value<std::array<std::size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    std::copy_n(sizes.begin(), 3, profile.max_local_size.begin());
    // Some drivers give a token for the clock.
    const double clock_mhz = profile.clock_mhz > 1 || !profile.is_gpu() ? profile.clock_mhz : 500;
    profile.peak_rate = profile.compute_units * clock_mhz * lanes_per_compute_unit(profile, query);
    profile.identity = identity_of(profile, query, ordinal);
    device.quirks = Quirks(profile, is_remote(query));
    profile.ignores_sub_buffer_offsets = device.quirks.has(Quirk::ignores_sub_buffer_offsets);
    profile.kernels_must_not_overlap = device.quirks.has(Quirk::kernels_must_not_overlap);
    note_oddities(device, query);
    find_problem(device, query);
    if (device.quirks.has(Quirk::needs_one_call_at_a_time)) take_turns(device.api);
}

void add_devices(VendorDriver& driver, const VendorDevice& of_platform) {
    const auto get_ids = of_platform.api.clGetDeviceIDs;
    cl_uint count = 0;
    if (get_ids(of_platform.platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return;
    std::vector<cl_device_id> ids(count);
    if (get_ids(of_platform.platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr)) return;

    std::size_t remote_count = 0;
    for (std::size_t ordinal = 0; ordinal < ids.size(); ++ordinal) {
        VendorDevice& device = driver.devices.emplace_back(of_platform);
        device.device = ids[ordinal];
        device.place = driver.devices.size() - 1;
        describe(device, ordinal);
        if (is_remote(DeviceQuery(device))) note_server(device, remote_count++);
    }
}

VendorDriver open_or_throw(const std::string& library, bool accepts_yoke) {
    const OpenedLibrary opened = open_driver_library(library);
    VendorDriver driver{.path = opened.path, .entry_kind = opened.entry_kind};
    bool has_yoke = false;
    for (const auto& [platform, api] : opened.platforms) {
        const auto text = [&api = api, id = platform](cl_platform_info name) {
            return query_text(api.clGetPlatformInfo, id, name);
        };
        if (!accepts_yoke && text(CL_PLATFORM_ICD_SUFFIX_KHR) == own_icd_suffix) {
            has_yoke = true;
            continue;
        }
        add_devices(driver, {api,
                             platform,
                             nullptr,
                             {.platform_name = text(CL_PLATFORM_NAME), .library = library}});
    }
    if (driver.devices.empty())
        driver.problem = has_yoke ? "it is Yoke itself" : "it has no device on this machine";
    return driver;
}

}  // namespace

void VendorDevice::set_address(std::string text) {
    if (!address.empty()) profile.name.erase(profile.name.rfind(" at "));
    address = std::move(text);
    profile.identity = profile.name + " at " + address;
    profile.name += " at " + server();
}

void throw_vendor_error(cl_int code, const char* call) {
    // Codes outside the standard's range, such as NVIDIA's -9999, mean nothing to programs.
    constexpr cl_int lowest_standard_code = CL_MAX_SIZE_RESTRICTION_EXCEEDED;
    throw DriverRefusal(code < lowest_standard_code || code > 0 ? CL_OUT_OF_RESOURCES : code,
                        fmt::format("a member's driver failed to {} (error {})", call, code));
}

VendorDriver open_vendor_driver(const std::string& library, bool accepts_yoke) {
    try {
        return open_or_throw(library, accepts_yoke);
    } catch (const DriverProblem& problem) {
        return {{}, problem.what(), problem.remedy};
    } catch (const ApiError& error) {
        return {{}, error.what(), "Install the driver again"};
    }
}

cl_context create_context(const VendorDevice& device, DriverMessageHandler handler, void* data) {
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform), 0};
    cl_int code = CL_SUCCESS;
    cl_context context =
        device.api.clCreateContext(properties, 1, &device.device, handler, data, &code);
    check_vendor(code, "create a context");
    return context;
}

}  // namespace yoke::runtime
