#include "compiler/keep_limits.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <new>
#include <string>

namespace yoke::compiler {
namespace {

// Made beforehand, since there may be no memory left, or a signal may have cut into malloc.
std::string out_of_time;
std::string out_of_memory;

[[noreturn]] void give_up(const std::string& words) {
    [[maybe_unused]] const ssize_t count = write(STDERR_FILENO, words.data(), words.size());
    _exit(EXIT_FAILURE);
}

void lower_limit(int resource, rlim_t value) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0) return;
    limit.rlim_cur = std::min(limit.rlim_cur, value);
    setrlimit(resource, &limit);
}

}  // namespace

void keep_limits(const CompileLimits& limits, std::uint64_t stack_bytes) {
    const std::string mark(past_limit_mark);
    out_of_time = mark + std::to_string(limits.seconds) + " s (YOKE_COMPILE_SECONDS)";
    out_of_memory = mark + std::to_string(limits.memory_bytes >> 20) +
                    " MiB of memory (YOKE_COMPILE_MEMORY), or past what the system allows";
    std::signal(SIGALRM, [](int) { give_up(out_of_time); });
    std::set_new_handler([] { give_up(out_of_memory); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { give_up(out_of_memory); });
    alarm(limits.seconds);
    lower_limit(RLIMIT_DATA, limits.memory_bytes + stack_bytes);
    lower_limit(RLIMIT_CORE, 0);
}

}  // namespace yoke::compiler
