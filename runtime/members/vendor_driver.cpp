#include "runtime/members/vendor_driver.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "runtime/support/text.hpp"

namespace yoke::runtime {
namespace {

using GetExtensionAddress = void*(CL_API_CALL*)(const char*);
using GetAddressForPlatform = void*(CL_API_CALL*)(cl_platform_id, const char*);

/// "OPENCL31": what a driver of ICD version 2 has in its clGetPlatformIDs slot.
constexpr auto icd2_tag = static_cast<std::uintptr_t>(0x4F50454E434C3331);
constexpr cl_uint nvidia_vendor_id = 0x10DE;
constexpr cl_uint intel_vendor_id = 0x8086;

bool is_at_least_1_2(const std::string& version) {
    int major = 0;
    int minor = 0;
    return std::sscanf(version.c_str(), "OpenCL %d.%d", &major, &minor) == 2 &&
           std::pair(major, minor) >= std::pair(1, 2);
}

VendorApi load_api(cl_platform_id platform, GetExtensionAddress get_extension) {
    const auto* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
    VendorApi api;
    if (reinterpret_cast<std::uintptr_t>(table->clGetPlatformIDs) == icd2_tag) {
        const auto find = reinterpret_cast<GetAddressForPlatform>(
            get_extension("clIcdGetFunctionAddressForPlatformKHR"));
        if (!find) throw std::runtime_error("it lacks clIcdGetFunctionAddressForPlatformKHR");
#define YOKE_FIND(function) \
    api.function = reinterpret_cast<decltype(api.function)>(find(platform, #function));
        YOKE_VENDOR_FUNCTIONS(YOKE_FIND)
    } else {
        // An older driver's table ends before some of the slots.
        if (!table->clGetPlatformInfo) throw std::runtime_error("it lacks clGetPlatformInfo");
        const std::string version =
            query_text(table->clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
        if (!is_at_least_1_2(version)) {
            throw std::runtime_error(fmt::format("it is '{}', and Yoke needs OpenCL 1.2", version));
        }
#define YOKE_COPY(function) api.function = table->function;
        YOKE_VENDOR_FUNCTIONS(YOKE_COPY)
    }
#define YOKE_CHECK(function) \
    if (!api.function) throw std::runtime_error("it lacks " #function);
    YOKE_VENDOR_FUNCTIONS(YOKE_CHECK)
    return api;
}

std::recursive_mutex& turn_mutex() {
    static auto* const mutex = new std::recursive_mutex;
    return *mutex;
}

/// Puts a function in one slot that calls the driver's own under turn_mutex().
template <auto slot, class Result, class... Arguments>
void take_turns_at(Result(CL_API_CALL*& function)(Arguments...)) {
    static const auto original = function;
    if (function != original) return;  // Another copy of the driver.
    function = [](Arguments... arguments) {
        const std::scoped_lock lock(turn_mutex());
        return original(arguments...);
    };
}

/// Oclgrind (21.10) has no locks, and runs commands on whichever thread waits for them.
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
    switch (query.value<cl_uint>(CL_DEVICE_VENDOR_ID)) {
        case nvidia_vendor_id: return 128;
        case intel_vendor_id: return 8;
        default: return 64;
    }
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
    profile.images = image_limits_of(profile, query);
    const auto sizes = query.value<std::array<std::size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    std::copy_n(sizes.begin(), 3, profile.max_local_size.begin());
    profile.peak_rate =
        1.0 * profile.compute_units * profile.clock_mhz * lanes_per_compute_unit(profile, query);
    profile.identity = identity_of(profile, query, ordinal);
    const bool is_pocl = profile.platform_name == "Portable Computing Language";
    const long release = std::strtol(profile.driver_version.c_str(), nullptr, 10);
    profile.kernels_must_not_overlap = is_pocl && release < 7;
    device.lacks_group_waits = is_pocl && profile.is_cpu() && release < 7;
    device.needs_short_views = profile.platform_name == "NVIDIA CUDA";

    if (!query.value<cl_bool>(CL_DEVICE_AVAILABLE)) {
        device.problem = "its driver says that it is not available";
    } else if (!query.value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE)) {
        device.problem = "it has no compiler";
    } else if (!query.value<cl_bool>(CL_DEVICE_ENDIAN_LITTLE)) {
        device.problem = "it is big-endian";
    } else if (query.value<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64) {
        device.problem = "its addresses are not 64 bits wide";
    } else if (!is_at_least_1_2(query.text(CL_DEVICE_VERSION))) {
        device.problem = "it is older than OpenCL 1.2";
    } else if (profile.max_group_items == 0 || scheduler::volume(profile.max_local_size) == 0) {
        device.problem = "it does not report its work-group limits";
    }
}

void add_devices(VendorDriver& driver, const VendorDevice& of_platform) {
    const auto get_ids = of_platform.api.clGetDeviceIDs;
    cl_uint count = 0;
    if (get_ids(of_platform.platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return;
    std::vector<cl_device_id> ids(count);
    if (get_ids(of_platform.platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr)) return;

    for (std::size_t ordinal = 0; ordinal < ids.size(); ++ordinal) {
        VendorDevice& device = driver.devices.emplace_back(of_platform);
        device.device = ids[ordinal];
        describe(device, ordinal);
    }
}

VendorDriver open_or_throw(const std::string& library) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!handle) throw std::runtime_error(dlerror());
    const auto get_extension =
        reinterpret_cast<GetExtensionAddress>(dlsym(handle, "clGetExtensionFunctionAddress"));
    // Asking a loader for a function makes it look for drivers, and it would find Yoke.
    const bool is_loader =
        dlsym(handle, "clCreateContext") && library.find("libOpenCL.so") != library.npos;
    const auto get_platforms = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(
        get_extension && !is_loader ? get_extension("clIcdGetPlatformIDsKHR") : nullptr);
    if (!get_platforms) throw std::runtime_error("it is not an OpenCL driver (ICD) library");

    cl_uint count = 0;
    if (get_platforms(0, nullptr, &count) != CL_SUCCESS) count = 0;
    std::vector<cl_platform_id> platforms(count);
    if (count > 0) check_vendor(get_platforms(count, platforms.data(), nullptr), "list platforms");

    VendorDriver driver;
    for (cl_platform_id platform : platforms) {
        VendorDevice device{load_api(platform, get_extension), platform};
        const auto get_info = device.api.clGetPlatformInfo;
        if (query_text(get_info, platform, CL_PLATFORM_ICD_SUFFIX_KHR) == own_icd_suffix) {
            return {{}, "it is Yoke itself"};
        }
        device.profile.platform_name = query_text(get_info, platform, CL_PLATFORM_NAME);
        device.profile.library = library;
        if (device.profile.platform_name == "Oclgrind") take_turns(device.api);
        add_devices(driver, device);
    }
    if (driver.devices.empty()) driver.problem = "it has no device on this machine";
    return driver;
}

}  // namespace

void throw_vendor_error(cl_int code, const char* call) {
    // Codes outside the standard's range, such as NVIDIA's -9999, mean nothing to programs.
    constexpr cl_int lowest_standard_code = CL_MAX_SIZE_RESTRICTION_EXCEEDED;
    throw ApiError(code < lowest_standard_code || code > 0 ? CL_OUT_OF_RESOURCES : code,
                   fmt::format("a member's driver failed to {} (error {})", call, code));
}

VendorDriver open_vendor_driver(const std::string& library) {
    try {
        return open_or_throw(library);
    } catch (const std::runtime_error& error) {
        return {{}, error.what(), true};
    }
}

}  // namespace yoke::runtime
