#include "runtime/members/drivers/entry_points.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "compiler/client/file_snapshot.hpp"

namespace yoke::runtime {
namespace {

using FindByName = void*(CL_API_CALL*)(const char*);
using FindForPlatform = void*(CL_API_CALL*)(cl_platform_id, const char*);

/// "OPENCL31": what a driver of ICD version 2 has in its clGetPlatformIDs slot.
constexpr auto icd2_tag = static_cast<std::uintptr_t>(0x4F50454E434C3331);
constexpr const char* newer_driver = "Install a newer release of the driver";

[[noreturn]] void lacks(const char* function) {
    throw DriverProblem(std::string("it lacks ") + function, newer_driver);
}

/// An older driver's table ends before the later slots, and its library may export stubs for them.
bool has_1_2_functions(decltype(VendorApi::clGetPlatformInfo) get_info, cl_platform_id platform) {
    if (!get_info) lacks("clGetPlatformInfo");
    const std::string text = query_text(get_info, platform, CL_PLATFORM_VERSION);
    const int version = opencl_version_in(text);
    if (version >= 110) return version >= 120;
    throw DriverProblem(fmt::format("it is '{}', and Yoke needs OpenCL 1.1", text), newer_driver);
}

VendorApi checked(const VendorApi& api) {
#define YOKE_CHECK(function) \
    if (!api.function) lacks(#function);
    YOKE_REQUIRED_FUNCTIONS(YOKE_CHECK)
    return api;
}

VendorApi api_by_names(cl_platform_id platform, const auto& find) {
    VendorApi api;
#define YOKE_FIND(function) \
    api.function = reinterpret_cast<decltype(api.function)>(find(#function));
    YOKE_VENDOR_FUNCTIONS(YOKE_FIND)
    if (!has_1_2_functions(api.clGetPlatformInfo, platform)) forget_1_2_functions(api);
    return checked(api);
}

VendorApi api_of_icd(cl_platform_id platform, FindByName get_extension) {
    const auto* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
    if (reinterpret_cast<std::uintptr_t>(table->clGetPlatformIDs) == icd2_tag) {
        constexpr const char* name = "clIcdGetFunctionAddressForPlatformKHR";
        const auto find = reinterpret_cast<FindForPlatform>(get_extension(name));
        if (!find) lacks(name);
        return api_by_names(platform, [&](const char* wanted) { return find(platform, wanted); });
    }
    const bool is_1_2 = has_1_2_functions(table->clGetPlatformInfo, platform);
    VendorApi api;
#define YOKE_COPY(function) api.function = table->function;
    YOKE_REQUIRED_FUNCTIONS(YOKE_COPY)
    YOKE_OPTIONAL_FUNCTIONS(YOKE_COPY)
    if (is_1_2) {
        YOKE_1_2_FUNCTIONS(YOKE_COPY)
    }
    return checked(api);
}

std::vector<OpenedPlatform> list_platforms(void* list_function, const auto& api_of) {
    const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(list_function);
    cl_uint count = 0;
    if (list(0, nullptr, &count) != CL_SUCCESS) count = 0;
    std::vector<cl_platform_id> ids(count);
    if (count > 0) check_vendor(list(count, ids.data(), nullptr), "list platforms");
    std::vector<OpenedPlatform> platforms;
    platforms.reserve(count);
    for (cl_platform_id id : ids) platforms.push_back({id, api_of(id)});
    return platforms;
}

/// The file that holds an entry point. Throws if it is the system's loader, which would open every
/// driver and Yoke too. On Android that name is a driver's, or the only way to one.
std::string file_of(void* entry_point) {
    constexpr std::size_t largest_loader_bytes = 4 << 20;
    Dl_info place{};
    if (dladdr(entry_point, &place) == 0) return {};
    std::string path = place.dli_fname;
    if (std::filesystem::path(path).filename().native().starts_with("libOpenCL.so") &&
        compiler::take_snapshot(path, largest_loader_bytes).contents.find("/etc/OpenCL") !=
            path.npos) {
        throw DriverProblem("it is a loader of drivers, not a driver",
                            "Name the drivers themselves, or their .icd files");
    }
    return path;
}

}  // namespace

int opencl_version_in(const std::string& text) {
    unsigned major = 0;
    unsigned minor = 0;
    const bool is_read = std::sscanf(text.c_str(), "OpenCL %2u.%1u", &major, &minor) == 2 ||
                         std::sscanf(text.c_str(), "OpenCL C %2u.%1u", &major, &minor) == 2;
    return is_read ? static_cast<int>(100 * major + 10 * minor) : 0;
}

void forget_1_2_functions(VendorApi& api) {
#define YOKE_FORGET(function) api.function = nullptr;
    YOKE_1_2_FUNCTIONS(YOKE_FORGET)
}

OpenedLibrary open_driver_library(const std::string& library) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!handle) {
        throw DriverProblem(dlerror(),
                            "Install the driver and what it needs, or remove what names it");
    }
    const auto exported = [handle](const char* name) { return dlsym(handle, name); };
    const auto by_names = [](const auto& find) {
        if (!find("clGetPlatformIDs")) lacks("clGetPlatformIDs");
        return list_platforms(find("clGetPlatformIDs"),
                              [&](cl_platform_id id) { return api_by_names(id, find); });
    };

    void* enable = exported("enableOpenCL");
    if (void* load_pointer = enable ? exported("loadOpenCLPointer") : nullptr) {
        reinterpret_cast<void (*)()>(enable)();
        return {file_of(enable), "loadOpenCLPointer",
                by_names(reinterpret_cast<FindByName>(load_pointer))};
    }
    if (void* entry_point = exported("clGetExtensionFunctionAddress")) {
        std::string path = file_of(entry_point);
        const auto get_extension = reinterpret_cast<FindByName>(entry_point);
        if (void* list = get_extension("clIcdGetPlatformIDsKHR")) {
            const auto api_of = [&](cl_platform_id id) { return api_of_icd(id, get_extension); };
            return {std::move(path), "ICD", list_platforms(list, api_of)};
        }
    }
    if (void* list = exported("clGetPlatformIDs"))
        return {file_of(list), "exported functions", by_names(exported)};
    throw DriverProblem("it is not an OpenCL driver", "Remove what names it");
}

}  // namespace yoke::runtime
