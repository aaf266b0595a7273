#pragma once

#include <string>

namespace yoke::runtime {

/// Starts to watch for fork and exit. Call it once, after the drivers are loaded, so that `at_exit`
/// runs before their own exit handlers.
///
/// `settle` ends work in flight. It also runs earlier, before any exit handler, if the main thread
/// called note_calling_thread(): drivers register handlers as late as their first build.
void watch_process(void (*settle)(), void (*at_exit)());

void note_calling_thread();

/// True in a child forked after start-up, which has none of our threads or the drivers'.
bool is_forked_child();

/// True once exit() may have destroyed a driver's thread-local state, which comes before any static
/// destructor. Drivers' objects are then dropped, not released.
bool drivers_are_going();

/// True once drivers may have shut down, and can be given no more work.
bool drivers_are_gone();

/// Replaces each `%p` by the process id.
std::string with_process_id(std::string path);

}  // namespace yoke::runtime
