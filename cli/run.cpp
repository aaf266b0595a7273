#include "cli/run.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "runtime/members/survey.hpp"

namespace yoke::cli {
namespace {

/// Checks in a child, so that the command inherits nothing that drivers open or change.
bool members_exist(const runtime::Settings& settings) {
    // The platform reports a server that does not answer, and need not be the second to connect.
    if (std::ranges::any_of(settings.members, &runtime::MemberRequest::is_remote)) return true;
    const std::filesystem::path helpers = helpers_folder();
    const pid_t child = fork();
    if (child == 0) {
        try {
            choose_members(runtime::survey_for_members(settings, helpers), settings.members);
        } catch (const std::invalid_argument& error) {
            fmt::print(stderr, "yoke: {}\n", error.what());
            _exit(usage_status);
        }
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) return true;  // The platform checks again.
    if (WIFSIGNALED(status)) {
        fmt::print(stderr,
                   "yoke: a driver crashed while it was opened ({}); leave it out of "
                   "YOKE_VENDORS (--vendors)\n",
                   strsignal(WTERMSIG(status)));
    }
    return status == 0;
}

/// Otherwise the user would learn of it only when the program has ended.
void check_writable(const char* setting, const std::filesystem::path& file) {
    const std::string folder = file.parent_path();
    if (file.empty() || folder.find("%p") != folder.npos) return;
    std::error_code error;
    const bool exists = std::filesystem::exists(file, error);
    const char* problem = std::filesystem::is_directory(file, error) ? "it is a folder" : nullptr;
    if (!problem && access(exists ? file.c_str() : folder.c_str(), W_OK) != 0) {
        problem = std::strerror(errno);
    }
    if (!problem) return;
    throw std::invalid_argument(
        fmt::format("{}: cannot write {}: {}", setting, file.string(), problem));
}

}  // namespace

bool named_hardware_exists(const runtime::Settings& settings) {
    // Opening drivers takes a tenth of a second, which a run with the defaults is spared.
    const bool names_hardware = !settings.members.empty() || std::getenv("YOKE_VENDORS");
    return !names_hardware || members_exist(settings);
}

int run_command(std::span<char*> command, const Variables& from_flags) {
    const runtime::Settings settings = adopt_settings(from_flags);
    check_writable("YOKE_STATS (--stats)", settings.stats_file);
    check_writable("YOKE_TRACE (--trace)", settings.trace_file);
    if (!named_hardware_exists(settings)) return usage_status;

    set_variables(platform_variables(from_flags, settings));
    execvp(command[0], command.data());
    const int cause = errno;
    fmt::print(stderr, "yoke: cannot run '{}': {}\n", command[0], std::strerror(cause));
    return status_for_no_start(cause);
}

}  // namespace yoke::cli
