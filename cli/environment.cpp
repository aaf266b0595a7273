#include "cli/environment.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

namespace yoke::cli {
namespace {

namespace fs = std::filesystem;

std::string quoted_for_shell(const std::string& text) {
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

}  // namespace

fs::path find_platform_library() {
    fs::path library =
        fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/libyoke.so";
    if (!fs::exists(library)) {
        throw std::runtime_error(
            fmt::format("{} is missing; keep bin/ and lib/ side by side", library.string()));
    }
    return library;
}

fs::path helpers_folder() {
    return find_platform_library().parent_path() / "yoke";
}

void set_variables(const Variables& variables) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

runtime::Settings adopt_settings(const Variables& from_flags) {
    set_variables(from_flags);
    return runtime::read_settings();
}

Variables platform_variables(Variables from_flags, const runtime::Settings& settings) {
    Variables variables = std::move(from_flags);
    // Paths are made absolute, since the program or the shell may change its folder.
    if (!settings.stats_file.empty()) variables["YOKE_STATS"] = settings.stats_file;
    if (!settings.policy_choice.parameters.file.empty())
        variables["YOKE_POLICY"] = settings.policy_choice.text;
    if (!settings.trace_file.empty()) variables["YOKE_TRACE"] = settings.trace_file;
    if (variables.contains("YOKE_CACHE_DIR")) variables["YOKE_CACHE_DIR"] = settings.cache.folder;
    if (!settings.summaries_folder.empty()) variables["YOKE_SUMMARIES"] = settings.summaries_folder;
    if (const char* file = std::getenv("YOKE_DIRECTIVES"); file != nullptr && *file != '\0') {
        variables["YOKE_DIRECTIVES"] = fs::absolute(file);
    }
    std::vector<std::string> vendors = settings.vendors;
    for (std::string& entry : vendors) {
        std::error_code error;
        const bool is_path = entry.find('/') != entry.npos || fs::is_directory(entry, error) ||
                             (entry.ends_with(".icd") && fs::exists(entry, error));
        if (is_path) entry = fs::absolute(entry);
    }
    // A list with no entries must not turn into the default.
    variables["YOKE_VENDORS"] = vendors.empty() ? ":" : fmt::to_string(fmt::join(vendors, ":"));

    // ocl-icd takes a library in the first variable and ignores the second. The Khronos and CUDA
    // loaders find no folder in the first, and take the second.
    variables["OCL_ICD_VENDORS"] = variables["OCL_ICD_FILENAMES"] = find_platform_library();
    return variables;
}

std::string as_shell_exports(const Variables& variables) {
    std::string lines;
    for (const auto& [name, value] : variables) {
        lines += fmt::format("export {}={}\n", name, quoted_for_shell(value));
    }
    return lines;
}

}  // namespace yoke::cli
