#pragma once

#include <cstddef>
#include <functional>

namespace yoke::bench {

/// Calls `body(begin, end)` on slices that cover [0, count), on up to one thread a core and one
/// thread a `grain` items. Rethrows the lowest slice's exception. No thread outlives the call, so
/// none competes with a timed run.
void parallel_slices(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

/// Calls `body(i)` for each i in [0, count). The default grain suits a few operations an item.
template <class Body>
void parallel_for(size_t count, const Body& body, size_t grain = 16384) {
    parallel_slices(count, grain, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) body(i);
    });
}

}  // namespace yoke::bench
