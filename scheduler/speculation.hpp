#pragma once

#include <algorithm>
#include <cstdint>

namespace yoke::scheduler {

/// Decides whether a kernel's next launch may be split on speculation. A conflict wastes a launch,
/// so when they keep coming, the pauses between tries grow fourfold.
class Speculation {
public:
    /// Counts a launch that would need it.
    bool is_allowed() {
        if (pause_launches_ == 0) return true;
        --pause_launches_;
        return false;
    }

    void observe(bool has_held) {
        if (has_held) {
            doubt_ -= doubt_ > 0;
            return;
        }
        doubt_ = std::min(doubt_ + conflict_weight, max_doubt);
        if (doubt_ > conflict_weight) pause_launches_ = std::uint64_t{1} << doubt_;
    }

private:
    /// It takes this many launches without a conflict to make up for one.
    static constexpr unsigned conflict_weight = 2;
    static constexpr unsigned max_doubt = 14;

    unsigned doubt_ = 0;
    std::uint64_t pause_launches_ = 0;
};

}  // namespace yoke::scheduler
