#include "cli/compare/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/printable.hpp"
#include "cli/quantities.hpp"

namespace yoke::cli {
namespace {

bool can_wipe_lines() {
    const char* terminal = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && terminal && terminal != std::string_view("dumb");
}

std::size_t terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::size_t total_runs)
    : is_terminal_(can_wipe_lines()), total_runs_(total_runs) {}

void Progress::begin(const std::string& description) {
    std::string line = fmt::format("[{}/{}] {}", finished_runs_ + 1, total_runs_, description);
    if (is_terminal_ && finished_runs_ > 0) {
        const double seconds = elapsed_seconds_ / finished_runs_ * (total_runs_ - finished_runs_);
        line += fmt::format(" (about {:.0f} s left)", seconds + 0.5);
    }
    // A line that wrapped could not be wiped.
    line = is_terminal_ ? shortened(line, terminal_columns() - 1) : printable(line);
    std::fputs(line.c_str(), stderr);
}

void Progress::end(std::optional<double> seconds) {
    ++finished_runs_;
    elapsed_seconds_ += seconds.value_or(0);
    wipe();
    if (is_terminal_) return;
    std::fputs((seconds ? ": " + format_duration(*seconds) + '\n' : "\n").c_str(), stderr);
}

void Progress::wipe() const {
    if (is_terminal_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace yoke::cli
