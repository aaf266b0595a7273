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

/// Runs the program `arguments[0]` without a shell and captures its standard output.
/// Throws if it cannot start or is ended by a signal.
Outcome run_process(std::vector<std::string> arguments, std::vector<std::string> environment);

/// A temporary folder that shows an ICD loader one driver and no other.
class LoneDriver {
public:
    /// `library` is a path, or a name for the dynamic linker to find.
    explicit LoneDriver(const std::string& library);
    ~LoneDriver();
    LoneDriver(const LoneDriver&) = delete;
    LoneDriver& operator=(const LoneDriver&) = delete;

    /// Works with ocl-icd, the Khronos loader and CUDA's.
    std::vector<std::string> environment() const;

private:
    std::filesystem::path folder_;
    std::filesystem::path library_folder_;  ///< Empty for a driver given by name.
};

}  // namespace yoke::bench
