#include "bench/compare/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <system_error>

namespace yoke::bench {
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

Outcome run_process(std::vector<std::string> arguments, std::vector<std::string> environment) {
    const std::string& program = arguments.front();
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno, "make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, program.c_str(), &actions, nullptr,
                                  pointers_to(arguments).data(), pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    std::string output = read_and_close(ends[0]);
    if (error != 0) fail(error, "start " + program);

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
    std::string folder = std::filesystem::temp_directory_path() / "yoke-bench-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) fail(errno, "make " + folder);
    path_ = folder;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

LoneDriver::LoneDriver(const std::string& library) {
    const bool is_path = library.find('/') != std::string::npos;
    if (is_path && !std::filesystem::is_regular_file(library)) fail(ENOENT, "find " + library);
    std::ofstream(folder_.path() / "peer.icd")
        << (is_path ? std::filesystem::absolute(library).string() : library) << '\n';
    if (is_path) library_folder_ = std::filesystem::absolute(library).parent_path();
}

std::vector<std::string> LoneDriver::environment() const {
    std::vector<std::string> environment = current_environment();
    std::erase_if(environment,
                  [](const std::string& entry) { return entry.starts_with("OCL_ICD_FILENAMES="); });
    // CUDA's loader needs the trailing slash.
    set_variable(environment, "OCL_ICD_VENDORS", folder_.path().string() + "/");
    if (!library_folder_.empty()) {
        // Intel's runtime brings its own oneTBB, which must not reach the other platforms.
        std::string path = library_folder_.string() + ":" + library_folder_.parent_path().string();
        if (const char* inherited = std::getenv("LD_LIBRARY_PATH")) (path += ":") += inherited;
        set_variable(environment, "LD_LIBRARY_PATH", path);
    }
    return environment;
}

}  // namespace yoke::bench
