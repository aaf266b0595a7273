#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace yoke::bench {

struct Outcome {
    int exit_status = 0;
    std::string output;
};

/// This process's environment, as NAME=VALUE strings.
std::vector<std::string> current_environment();

void set_variable(std::vector<std::string>& environment, const std::string& name,
                  const std::string& value);

/// Runs the program `arguments[0]` without a shell and captures its standard output.
/// Throws if it cannot start or is ended by a signal.
Outcome run_process(std::vector<std::string> arguments, std::vector<std::string> environment);

/// A new, empty folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// A temporary folder that shows an ICD loader one driver and no other.
class LoneDriver {
public:
    /// `library` is a path, or a name for the dynamic linker to find.
    explicit LoneDriver(const std::string& library);

    /// Works with ocl-icd, the Khronos loader and CUDA's.
    std::vector<std::string> environment() const;

private:
    ScratchFolder folder_;
    std::filesystem::path library_folder_;  ///< Empty for a driver given by name.
};

}  // namespace yoke::bench
