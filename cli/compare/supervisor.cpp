#include "cli/compare/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <system_error>

#include "toolkit/process.hpp"

namespace yoke::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kept_output_bytes = 8192;
constexpr std::chrono::seconds time_to_stop{2};

/// Reads once, and keeps the end of what has come. False when the pipe has no writers left.
bool read_output(int pipe, std::string& output) {
    std::array<char, 65536> chunk;
    const ssize_t count = read(pipe, chunk.data(), chunk.size());
    if (count > 0) output.append(chunk.data(), count);
    if (output.size() > kept_output_bytes) output.erase(0, output.size() - kept_output_bytes);
    return count != 0;
}

/// Leaves it unreaped, so that its id cannot pass to another process yet.
bool has_ended(pid_t child) {
    siginfo_t report{};
    return waitid(P_PID, child, &report, WEXITED | WNOHANG | WNOWAIT) != 0 || report.si_pid != 0;
}

}  // namespace

Supervisor::Supervisor() {
    std::signal(SIGCHLD, SIG_DFL);  // Inherited as ignored, it would lose the exit statuses.
    sigset_t watched;
    sigemptyset(&watched);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(&watched, signal);  // As under nohup.
    }
    signals_ = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals_ < 0) throw std::system_error(errno, std::generic_category(), "signalfd");
    sigprocmask(SIG_BLOCK, &watched, &previous_mask_);
}

Supervisor::~Supervisor() {
    close(signals_);
    sigprocmask(SIG_SETMASK, &previous_mask_, nullptr);
}

void Supervisor::read_signals() {
    signalfd_siginfo signal{};
    while (read(signals_, &signal, sizeof signal) > 0) {
        if (signal.ssi_signo != SIGCHLD) interruption_ = static_cast<int>(signal.ssi_signo);
    }
}

Run Supervisor::run(const std::vector<std::string>& command,
                    const std::vector<std::string>& environment) {
    Run run;
    const Clock::time_point start = Clock::now();
    const Child child = start_process(command, environment, true);
    fcntl(child.output, F_SETFL, O_NONBLOCK);
    std::array<pollfd, 2> sources{{{signals_, POLLIN}, {child.output, POLLIN}}};
    const auto wait_for_news = [&](int timeout_ms) {
        poll(sources.data(), sources.size(), timeout_ms);
        read_signals();
        if (!read_output(child.output, run.output)) sources[1].fd = -1;
    };
    // The pipe's end is no guide: the command may leave a process behind that holds it.
    while (interruption_ == 0 && !has_ended(child.id)) wait_for_news(-1);
    run.seconds = std::chrono::duration<double>(Clock::now() - start).count();

    if (interruption_ != 0) {
        kill(-child.id, interruption_ == SIGINT ? SIGINT : SIGTERM);
        const Clock::time_point limit = Clock::now() + time_to_stop;
        while (!has_ended(child.id) && Clock::now() < limit) wait_for_news(100);
        kill(-child.id, SIGKILL);
    }
    waitpid(child.id, &run.wait_status, 0);
    read_output(child.output, run.output);
    close(child.output);
    return run;
}

}  // namespace yoke::cli
