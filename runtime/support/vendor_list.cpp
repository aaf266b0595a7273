#include "runtime/support/vendor_list.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "runtime/support/text.hpp"

namespace yoke::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* system_vendors = "/etc/OpenCL/vendors";
constexpr std::size_t max_icd_file_bytes = 4096;

constexpr const char* android_folders[] = {"/vendor/lib64", "/system/vendor/lib64", "/odm/lib64",
                                           "/system/lib64"};
constexpr const char* board_folders[] = {"/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"};
/// Adreno's, and on other phones often a link to the driver. Off Android it is the loader.
constexpr std::string_view generic_name = "libOpenCL.so";
constexpr std::string_view mobile_names[] = {"libOpenCL-pixel.so",  generic_name,
                                             "egl/libGLES_mali.so", "libGLES_mali.so",
                                             "libmali.so",          "libPVROCL.so"};

void add_mobile_drivers(const fs::path& folder, bool with_generic_name,
                        std::vector<std::string>& libraries) {
    if (access(folder.c_str(), X_OK) != 0) return;
    for (const std::string_view name : mobile_names) {
        if ((with_generic_name || name != generic_name) &&
            access((folder / name).c_str(), F_OK) == 0) {
            libraries.push_back(folder / name);
        }
    }
}

VendorLibrary read_icd_file(const fs::path& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return {path, "there is no such .icd file"};
    std::ifstream file(path, std::ios::binary);
    if (!file) return {path, "the .icd file cannot be read"};

    std::string text(max_icd_file_bytes, '\0');
    text.resize(file.read(text.data(), max_icd_file_bytes).gcount());
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());

    const std::string library = split_text(trimmed(text), '\n').front();
    if (library.empty() || library.find('\0') != std::string::npos) {
        return {path, "the .icd file does not name a library in plain text"};
    }
    return {library, {}, path};
}

std::vector<VendorLibrary> read_icd_folder(const fs::path& folder) {
    std::error_code error;
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        if (entry.path().extension() == ".icd") files.push_back(entry.path());
    }
    if (error) return {{folder, "the folder cannot be read: " + error.message()}};

    std::ranges::sort(files);
    std::vector<VendorLibrary> libraries;
    libraries.reserve(files.size());
    for (const fs::path& file : files) libraries.push_back(read_icd_file(file));
    std::vector<std::string> mobile;
    add_mobile_drivers(folder, true, mobile);
    for (std::string& library : mobile) libraries.push_back({std::move(library), {}, folder});
    return libraries;
}

/// Judged by name, since the list is needed before any library may be opened.
bool names_only_yoke(const std::string& entry) {
    const std::vector<VendorLibrary> libraries = expand_vendor_entry(entry);
    return !libraries.empty() && std::ranges::all_of(libraries, [](const VendorLibrary& library) {
        return fs::path(library.name).filename().string().starts_with("libyoke");
    });
}

}  // namespace

std::vector<VendorLibrary> expand_vendor_entry(const std::string& entry) {
    const fs::path path = entry;
    std::error_code error;
    if (fs::is_directory(path, error)) return read_icd_folder(path);
    if (path.extension() != ".icd") return {{entry, {}}};

    // ocl-icd looks for a bare file name in the system's folder first.
    const fs::path in_system = system_vendors / path;
    return {
        read_icd_file(!path.has_parent_path() && fs::exists(in_system, error) ? in_system : path)};
}

std::vector<VendorLibrary> expand_vendor_list(std::span<const std::string> entries) {
    std::vector<VendorLibrary> libraries;
    for (const std::string& entry : entries) {
        for (VendorLibrary& library : expand_vendor_entry(entry)) {
            if (std::ranges::count(libraries, library.name, &VendorLibrary::name) == 0)
                libraries.push_back(std::move(library));
        }
    }
    return libraries;
}

std::vector<std::string> mobile_drivers(const std::string& root) {
    std::vector<std::string> libraries;
    for (const char* folder : android_folders) add_mobile_drivers(root + folder, true, libraries);
    for (const char* folder : board_folders) add_mobile_drivers(root + folder, false, libraries);
    return libraries;
}

std::string default_vendor_list(const std::string& icd_filenames, const std::string& icd_vendors) {
    std::string list;
    for (const std::string& entry : split_text(icd_filenames, ':')) {
        if (!entry.empty() && !names_only_yoke(entry)) list += entry + ':';
    }
    if (!icd_vendors.empty() && !names_only_yoke(icd_vendors)) return list + icd_vendors;
    // A machine with no .icd files may well lack their folder too.
    if (access(system_vendors, F_OK) == 0) list += std::string(system_vendors) + ':';
    for (const std::string& library : mobile_drivers()) list += library + ':';
    return list.empty() ? list : list.substr(0, list.size() - 1);
}

}  // namespace yoke::runtime
