#include "compiler/client/child_process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "compiler/client/descriptor.hpp"

namespace yoke::compiler {
namespace {

constexpr std::size_t max_printed_bytes = 4096;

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
    int spawn(pid_t& child, std::string path) const {
        std::string argument(protocol_argument);
        char* const arguments[] = {path.data(), argument.data(), nullptr};
        // Only the variable that may be needed to find LLVM is passed on. So nothing is preloaded,
        // and nothing outside the cache's key steers the compiler.
        const char* folders = std::getenv("LD_LIBRARY_PATH");
        std::string variable = folders ? std::string("LD_LIBRARY_PATH=") + folders : "";
        char* const environment[] = {folders ? variable.data() : nullptr, nullptr};
        return posix_spawn(&child, path.c_str(), &actions_, &attributes_, arguments, environment);
    }

private:
    posix_spawn_file_actions_t actions_{};
    posix_spawnattr_t attributes_{};
};

bool is_running(pid_t child) {
    siginfo_t info{};
    return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

/// Waits for the child and says how it ended, which is unknown if the application reaped it first.
std::string reap(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) return "ended";
    }
    if (WIFEXITED(status)) return "exited with status " + std::to_string(WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM) return "ran out of time";
    return "crashed with signal " + std::to_string(WTERMSIG(status));
}

std::string read_printed(const Descriptor& printed) {
    std::string text(max_printed_bytes, '\0');
    text.resize(std::max<ssize_t>(pread(printed.get(), text.data(), text.size(), 0), 0));
    return text.empty() ? text : ":\n" + text;
}

}  // namespace

Reply run_compiler(const std::filesystem::path& executable, std::string_view request) {
    const auto cannot_start = [&](int error) {
        return CompilerFailure("cannot start the compiler " + executable.string() + ": " +
                               std::generic_category().message(error));
    };
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw cannot_start(errno);
    const Descriptor ours(ends[0]);
    Descriptor theirs(ends[1]);
    // Unlike a pipe, a file in memory cannot fill up and stall the child.
    const Descriptor printed(memfd_create("yoke-compile-output", MFD_CLOEXEC));
    if (!ours || !theirs || !printed) throw cannot_start(errno);

    pid_t child = 0;
    if (const int error = SpawnSettings(theirs.get(), printed.get()).spawn(child, executable)) {
        throw cannot_start(error);
    }
    theirs.close();

    const auto alive = [child] { return is_running(child); };
    std::optional<std::string> frame;
    if (send_frame(ours.get(), request, alive)) frame = receive_frame(ours.get(), alive);
    shutdown(ours.get(), SHUT_RDWR);
    const std::string ending = reap(child);

    if (auto reply = frame ? wire::decode<Reply>(*frame) : std::nullopt) return std::move(*reply);
    throw CompilerFailure("the compiler " + executable.string() + " " + ending +
                          " before it answered" + read_printed(printed));
}

}  // namespace yoke::compiler
