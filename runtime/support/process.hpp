#pragma once

#include <array>
#include <csignal>

namespace yoke::runtime {

/// Starts to watch for fork and exit. Call it once, after the drivers are loaded, so that `at_exit`
/// runs before their own exit handlers.
///
/// `settle` ends work in flight. It also runs earlier, before any exit handler, if the main thread
/// called note_calling_thread(): drivers register handlers as late as their first build.
void watch_process(void (*settle)(), void (*at_exit)());

void note_calling_thread();

/// The application's signal handlers at one moment. Some drivers install their own as soon as they
/// are asked for their devices, even if none is then used.
class SignalHandlers {
public:
    SignalHandlers();

    /// Puts back those that have been replaced since.
    void restore() const;

private:
    std::array<struct sigaction, 32> actions_{};  ///< By number, for the standard signals.
};

/// True in a child forked after start-up, which has none of our threads or the drivers'.
bool is_forked_child();

/// True once drivers may have shut down. Their objects are then dropped, not released.
bool drivers_are_gone();

}  // namespace yoke::runtime
