#include "toolkit/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

namespace yoke {
namespace {

[[noreturn]] void fail(int error, const std::string& action) {
    throw std::system_error(error, std::generic_category(), "cannot " + action);
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
    return pointers;
}

std::string read_and_close(int descriptor) {
    std::string text;
    std::array<char, 4096> chunk;
    ssize_t count = 0;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, chunk.data(), chunk.size()))) > 0) {
        text.append(chunk.data(), count);
    }
    close(descriptor);
    return text;
}

}  // namespace

std::vector<std::string> current_environment() {
    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
    return environment;
}

Child start_process(std::vector<std::string> arguments, std::vector<std::string> environment,
                    bool apart) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno, "make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (apart) {
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments.front().c_str(), &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) return {child, ends[0]};
    close(ends[0]);
    fail(error, "start " + arguments.front());
}

Outcome run_process(std::vector<std::string> arguments, std::vector<std::string> environment) {
    const std::string program = arguments.front();
    const auto [child, pipe] = start_process(std::move(arguments), std::move(environment), false);
    std::string output = read_and_close(pipe);

    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) fail(errno, "wait for " + program);
    if (WIFSIGNALED(status)) {
        throw std::runtime_error(program +
                                 " was ended by a signal: " + strsignal(WTERMSIG(status)));
    }
    return {WEXITSTATUS(status), std::move(output)};
}

void set_variable(std::vector<std::string>& environment, const std::string& name,
                  const std::string& value) {
    std::erase_if(environment,
                  [&](const std::string& entry) { return entry.starts_with(name + '='); });
    environment.push_back(name + '=' + value);
}

ScratchFolder::ScratchFolder() {
    std::string folder =
        std::filesystem::absolute(std::filesystem::temp_directory_path()) / "yoke-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) fail(errno, "make " + folder);
    path_ = folder;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace yoke
