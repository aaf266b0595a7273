#pragma once

#if defined(YOKE_THREAD_SANITIZER)
#include <sanitizer/tsan_interface.h>
#endif

namespace yoke::runtime {

/// Shows ThreadSanitizer an ordering that oneTBB's uninstrumented library provides: what came
/// before hand_over(token) on one thread comes before what follows take_over(token) on another.
inline void hand_over([[maybe_unused]] const void* token) {
#if defined(YOKE_THREAD_SANITIZER)
    __tsan_release(const_cast<void*>(token));
#endif
}

inline void take_over([[maybe_unused]] const void* token) {
#if defined(YOKE_THREAD_SANITIZER)
    __tsan_acquire(const_cast<void*>(token));
#endif
}

}  // namespace yoke::runtime
