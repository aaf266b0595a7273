#pragma once

#include <cstddef>

namespace yoke::bench {

/// The process's largest resident size over chosen stretches of time.
///
/// It uses the kernel's high-water mark. Where that cannot be reset, as in some sandboxes, it sees
/// only the moments at which `sample` is called.
class PeakMemory {
public:
    /// Starts a stretch: what happened since the last sample does not count.
    void resume();
    void sample();
    size_t peak_bytes() const { return peak_bytes_; }

private:
    bool has_high_water_mark_ = false;
    size_t peak_bytes_ = 0;
};

}  // namespace yoke::bench
