#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace yoke::cli {

struct Run {
    double seconds = 0;
    int wait_status = 0;
    std::string output;  ///< The end of its standard output and error.
};

/// Runs commands one at a time. While it exists, Ctrl-C and its like stop the command's whole
/// process group instead of this process, which must have one thread.
class Supervisor {
public:
    Supervisor();
    ~Supervisor();
    Supervisor(const Supervisor&) = delete;
    Supervisor& operator=(const Supervisor&) = delete;

    /// Throws std::system_error if the command cannot start.
    Run run(const std::vector<std::string>& command, const std::vector<std::string>& environment);

    /// The signal that asked this process to stop, or 0.
    int interruption() const { return interruption_; }

private:
    void read_signals();

    sigset_t previous_mask_{};
    int signals_ = -1;
    int interruption_ = 0;
};

}  // namespace yoke::cli
