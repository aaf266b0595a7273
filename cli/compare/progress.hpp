#pragma once

#include <optional>
#include <string>

namespace yoke::cli {

/// Says on standard error which run is going on. A terminal gets one line, which is wiped when the
/// run ends; anything else gets a line for each run.
class Progress {
public:
    explicit Progress(std::size_t total_runs);
    ~Progress() { wipe(); }

    void begin(const std::string& description);
    /// Without a time for a run that was cut short.
    void end(std::optional<double> seconds);

    /// Takes out of the total some runs that will not happen.
    void drop(std::size_t runs) { total_runs_ -= runs; }

private:
    void wipe() const;

    bool is_terminal_;
    std::size_t total_runs_;
    std::size_t finished_runs_ = 0;
    double elapsed_seconds_ = 0;
};

}  // namespace yoke::cli
