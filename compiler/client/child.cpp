#include "compiler/client/child.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

namespace yoke::compiler {
namespace {

constexpr std::size_t max_printed_bytes = 4096;
/// A process that is stuck in a kernel driver does not die, and must not hold up the application.
constexpr int death_patience_ms = 2000;

std::vector<char*> null_terminated(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

/// Gives the child three descriptors and default signal handling, and nothing else of ours.
class SpawnSettings {
public:
    SpawnSettings(int socket, int printed) {
        posix_spawn_file_actions_init(&actions_);
        posix_spawn_file_actions_adddup2(&actions_, socket, STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions_, printed, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions_, printed, STDERR_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1);

        posix_spawnattr_init(&attributes_);
        sigset_t signals;
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&attributes_, &signals);
        sigfillset(&signals);
        posix_spawnattr_setsigdefault(&attributes_, &signals);
        // In a group of its own, the child outlives a Ctrl-C that the application handles.
        posix_spawnattr_setflags(
            &attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    }
    SpawnSettings(const SpawnSettings&) = delete;
    SpawnSettings& operator=(const SpawnSettings&) = delete;
    ~SpawnSettings() {
        posix_spawnattr_destroy(&attributes_);
        posix_spawn_file_actions_destroy(&actions_);
    }

    /// Returns an `errno` value.
    int spawn(pid_t& child, char* const* arguments, char* const* environment) const {
        return posix_spawn(&child, arguments[0], &actions_, &attributes_, arguments, environment);
    }

private:
    posix_spawn_file_actions_t actions_{};
    posix_spawnattr_t attributes_{};
};

[[noreturn]] void fail(int error) {
    throw std::system_error(error, std::generic_category());
}

}  // namespace

Child::Child(std::vector<std::string> arguments, std::vector<std::string> environment)
    // Unlike a pipe, a file in memory cannot fill up and stall the child.
    : printed_(memfd_create("yoke-child-output", MFD_CLOEXEC)) {
    int ends[2];
    if (!printed_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail(errno);
    socket_.emplace(ends[0]);
    const Descriptor theirs(ends[1]);
    if (!*socket_ || !theirs) fail(errno);
    const int error =
        SpawnSettings(theirs.get(), printed_.get())
            .spawn(id_, null_terminated(arguments).data(), null_terminated(environment).data());
    if (error != 0) fail(error);
}

Child::~Child() {
    if (id_ == 0) return;
    if (is_running()) kill(-id_, SIGKILL);
    for (int waited_ms = 0; is_running() && waited_ms < death_patience_ms; ++waited_ms)
        usleep(1000);
    waitpid(id_, nullptr, WNOHANG);
}

bool Child::is_running() const {
    siginfo_t info{};
    return waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

std::string Child::reap() {
    shutdown(socket(), SHUT_RDWR);
    const pid_t child = std::exchange(id_, 0);
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) return "ended";
    }
    if (WIFEXITED(status)) return "exited with status " + std::to_string(WEXITSTATUS(status));
    return "crashed with signal " + std::to_string(WTERMSIG(status));
}

std::string Child::printed() const {
    std::string text(max_printed_bytes, '\0');
    text.resize(std::max<ssize_t>(pread(printed_.get(), text.data(), text.size(), 0), 0));
    return text;
}

}  // namespace yoke::compiler
