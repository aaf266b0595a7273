#include "runtime/support/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace yoke::runtime {
namespace {

std::atomic<bool> forked{false};
std::atomic<bool> exiting{false};
std::atomic<bool> exited{false};
std::atomic<bool> main_is_watched{false};
std::atomic<void (*)()> settle_work{nullptr};
void (*exit_work)() = nullptr;

void settle_now() {
    if (const auto settle = settle_work.load(); settle && !forked) settle();
}

/// exit() destroys the calling thread's thread-local objects before it runs any handler.
struct MainThreadWatch {
    ~MainThreadWatch() {
        settle_now();
        exiting = true;
    }
};

}  // namespace

void watch_process(void (*settle)(), void (*at_exit)()) {
    exit_work = at_exit;
    settle_work = settle;
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    std::atexit([] {
        settle_now();
        if (!forked) exit_work();
        exited = true;
    });
}

void note_calling_thread() {
    if (main_is_watched.load(std::memory_order_relaxed)) return;
    thread_local const bool is_main = gettid() == getpid();
    if (is_main) {
        thread_local const MainThreadWatch watch;
        main_is_watched = true;
    }
}

bool is_forked_child() {
    return forked.load(std::memory_order_relaxed);
}

bool drivers_are_going() {
    return exiting.load(std::memory_order_relaxed) || drivers_are_gone();
}

bool drivers_are_gone() {
    return exited.load(std::memory_order_relaxed) || is_forked_child();
}

std::string with_process_id(std::string path) {
    const std::string id = std::to_string(getpid());
    for (std::size_t at = 0; (at = path.find("%p", at)) != path.npos;) path.replace(at, 2, id);
    return path;
}

}  // namespace yoke::runtime
