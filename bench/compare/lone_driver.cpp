#include "bench/compare/lone_driver.hpp"

#include <fstream>
#include <system_error>

namespace yoke::bench {

LoneDriver::LoneDriver(const std::string& library) {
    const bool is_path = library.find('/') != std::string::npos;
    if (is_path && !std::filesystem::is_regular_file(library)) {
        throw std::system_error(ENOENT, std::generic_category(), "cannot find " + library);
    }
    std::ofstream(folder_.path() / "peer.icd")
        << (is_path ? std::filesystem::absolute(library).string() : library) << '\n';
    if (is_path) library_folder_ = std::filesystem::absolute(library).parent_path();
}

std::vector<std::string> LoneDriver::environment() const {
    std::vector<std::string> environment = current_environment();
    std::erase_if(environment,
                  [](const std::string& entry) { return entry.starts_with("OCL_ICD_FILENAMES="); });
    // CUDA's loader needs the trailing slash.
    set_variable(environment, "OCL_ICD_VENDORS", folder_.path().string() + "/");
    if (!library_folder_.empty()) {
        // Intel's runtime brings its own oneTBB, which must not reach the other platforms.
        std::string path = library_folder_.string() + ":" + library_folder_.parent_path().string();
        if (const char* inherited = std::getenv("LD_LIBRARY_PATH")) (path += ":") += inherited;
        set_variable(environment, "LD_LIBRARY_PATH", path);
    }
    return environment;
}

}  // namespace yoke::bench
