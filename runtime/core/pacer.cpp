#include "runtime/core/pacer.hpp"

#include <chrono>
#include <thread>

#include "runtime/core/event.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {

void Pacer::Mark::wait() noexcept {
    using namespace std::chrono_literals;
    try {
        tickets.wait();

        // Resolving a command can run a callback, which may want a lock that this thread holds.
        const auto deadline = std::chrono::steady_clock::now() + 1s;
        const Ref<Event> event = unresolved.lock();
        while (event && event->status() > CL_COMPLETE && !event->context().has_open_user_events() &&
               std::chrono::steady_clock::now() < deadline) {
            std::this_thread::sleep_for(200us);
        }
    } catch (...) {
        log(LogLevel::debug, "{}", current_error().what());
    }
}

}  // namespace yoke::runtime
