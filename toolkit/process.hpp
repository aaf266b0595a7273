#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace yoke {

struct Outcome {
    int exit_status = 0;
    std::string output;
};

/// This process's environment, as NAME=VALUE strings.
std::vector<std::string> current_environment();

void set_variable(std::vector<std::string>& environment, const std::string& name,
                  const std::string& value);

struct Child {
    pid_t id = 0;
    int output = -1;  ///< The reading end of a pipe, for the caller to close.
};

/// Starts the program `arguments[0]`, found as a shell would, with its standard output into a pipe.
/// One that is `apart` has no input and no terminal, leads a process group, and sends its errors to
/// the pipe too. Throws std::system_error if it cannot start.
Child start_process(std::vector<std::string> arguments, std::vector<std::string> environment,
                    bool apart);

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

}  // namespace yoke
