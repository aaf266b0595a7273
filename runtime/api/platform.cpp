#include <string_view>

#include "include/yoke/variants.h"
#include "runtime/api/boundary.hpp"
#include "runtime/api/info.hpp"
#include "runtime/core/machine.hpp"
#include "runtime/members/vendor_driver.hpp"
#include "runtime/support/clock.hpp"

// Loaders call these while they start up, so none of them may open a driver.
namespace yoke::runtime::api {
namespace {

struct FixedHandle {
    const void* dispatch = dispatch_table();
};

void check_platform(cl_platform_id platform) {
    require(!platform || platform == the_platform(), CL_INVALID_PLATFORM,
            "the platform is not Yoke's");
}

/// Answers a call that lists the one platform or the one device.
template <class Id>
void list_one(Id id, Id* ids, cl_uint* count_out) {
    if (ids) *ids = id;
    if (count_out) *count_out = 1;
}

void check_list_arguments(cl_uint capacity, const void* ids, const cl_uint* count_out) {
    require(ids ? capacity > 0 : count_out != nullptr, CL_INVALID_VALUE,
            "there is nowhere to put the answer");
}

cl_int CL_API_CALL get_platform_ids(cl_uint capacity, cl_platform_id* platforms,
                                    cl_uint* count_out) noexcept {
    return guarded([&] {
        check_list_arguments(capacity, platforms, count_out);
        list_one(the_platform(), platforms, count_out);
    });
}

cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name,
                                     std::size_t capacity, void* value,
                                     std::size_t* size_out) noexcept {
    return guarded([&] {
        check_platform(platform);
        InfoReply reply(capacity, value, size_out);
        const std::string extensions[] = {"cl_khr_icd", CL_YOKE_VARIANTS_EXTENSION_NAME};
        switch (name) {
            case CL_PLATFORM_PROFILE: return reply.text("FULL_PROFILE");
            case CL_PLATFORM_VERSION: return reply.text(opencl_version_text);
            case CL_PLATFORM_NUMERIC_VERSION: return reply.value<cl_version>(opencl_version);
            case CL_PLATFORM_NAME:
            case CL_PLATFORM_VENDOR: return reply.text("Yoke");
            case CL_PLATFORM_EXTENSIONS: return reply.joined(extensions, ' ');
            case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
                return reply.versioned(extensions, CL_MAKE_VERSION(1, 0, 0));
            case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.value<cl_ulong>(1);
            case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.text(own_icd_suffix);
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                                  cl_device_id* devices, cl_uint* count_out) noexcept {
    return guarded([&] {
        check_platform(platform);
        check_list_arguments(capacity, devices, count_out);
        if (count_out) *count_out = 0;
        check_device_type(type);
        list_one(the_device(), devices, count_out);
    });
}

void* CL_API_CALL get_extension_address(const char* name) noexcept {
    const std::string_view wanted = name ? name : "";
    if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(get_platform_ids);
    if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(get_platform_info);
    return find_variants_function(wanted);
}

void* CL_API_CALL get_extension_address_for(cl_platform_id platform, const char* name) noexcept {
    return platform == the_platform() ? get_extension_address(name) : nullptr;
}

// The compiler is a child process, so there is nothing to unload.
cl_int CL_API_CALL unload_compiler() noexcept {
    return CL_SUCCESS;
}

cl_int CL_API_CALL unload_platform_compiler(cl_platform_id platform) noexcept {
    return guarded([&] {
        require(platform == the_platform(), CL_INVALID_PLATFORM, "the platform is not Yoke's");
    });
}

/// Profiling stamps are on the host's clock, so the two timers are one.
cl_int CL_API_CALL get_timers(cl_device_id device, cl_ulong* device_ns,
                              cl_ulong* host_ns) noexcept {
    return guarded([&] {
        check_device(device);
        require(device_ns && host_ns, CL_INVALID_VALUE, "there is nowhere to put the time");
        *device_ns = *host_ns = host_time_ns();
    });
}

cl_int CL_API_CALL get_host_timer(cl_device_id device, cl_ulong* host_ns) noexcept {
    return get_timers(device, host_ns, host_ns);
}

}  // namespace

cl_platform_id the_platform() {
    static FixedHandle platform;
    return reinterpret_cast<cl_platform_id>(&platform);
}

cl_device_id the_device() {
    static FixedHandle device;
    return reinterpret_cast<cl_device_id>(&device);
}

void check_device_type(cl_device_type type) {
    constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                     CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                     CL_DEVICE_TYPE_CUSTOM;
    // Programs widen CL_DEVICE_TYPE_ALL to all 64 bits, so unknown bits beside known ones pass.
    require((type & known) != 0, CL_INVALID_DEVICE_TYPE, "there is no such device type");
    const Settings* settings = process_settings();
    require(settings, CL_DEVICE_NOT_FOUND, "a setting is bad");
    require((type & (settings->device_type | CL_DEVICE_TYPE_DEFAULT)) != 0, CL_DEVICE_NOT_FOUND,
            "the device is of another type; see YOKE_DEVICE_TYPE");
}

void install_platform(cl_icd_dispatch& table) {
    table.clGetPlatformIDs = get_platform_ids;
    table.clGetPlatformInfo = get_platform_info;
    table.clGetDeviceIDs = get_device_ids;
    table.clGetExtensionFunctionAddress = get_extension_address;
    table.clGetExtensionFunctionAddressForPlatform = get_extension_address_for;
    table.clUnloadCompiler = unload_compiler;
    table.clUnloadPlatformCompiler = unload_platform_compiler;
    table.clGetDeviceAndHostTimer = get_timers;
    table.clGetHostTimer = get_host_timer;
}

}  // namespace yoke::runtime::api

// The library's only exports.
extern "C" {

[[gnu::visibility("default")]] void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
    return yoke::runtime::api::get_extension_address(name);
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint capacity,
                                                                         cl_platform_id* platforms,
                                                                         cl_uint* count_out) {
    return yoke::runtime::api::get_platform_ids(capacity, platforms, count_out);
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform,
                                                                    cl_platform_info name,
                                                                    size_t capacity, void* value,
                                                                    size_t* size_out) {
    return yoke::runtime::api::get_platform_info(platform, name, capacity, value, size_out);
}
}
