#pragma once

#include <algorithm>
#include <array>
#include <atomic>

namespace yoke::scheduler {

/// The median of the latest few measurements: one stall does not move it, and a lasting change does
/// within three. Of two it takes the lower, since noise only ever adds time.
class Estimate {
public:
    Estimate() = default;
    /// Zero for none.
    explicit Estimate(double first) {
        if (first > 0) add(first);
    }

    void add(double sample) {
        samples_[count_++ % samples_.size()] = sample;
        auto sorted = samples_;
        const std::size_t kept = std::min(count_, sorted.size());
        std::fill(sorted.begin() + static_cast<std::ptrdiff_t>(kept), sorted.end(), 1e300);
        std::ranges::sort(sorted);
        value_ = sorted[(kept - 1) / 2];
    }

    void scale(double factor) {
        for (double& sample : samples_) sample *= factor;
        value_ *= factor;
    }

    std::size_t count() const { return count_; }
    bool is_known() const { return count_ > 0; }
    /// Zero until it is known.
    double value() const { return value_; }

private:
    std::array<double, 5> samples_{};
    std::size_t count_ = 0;
    double value_ = 0;
};

/// Follows the speed of large copies. Any thread may use it, and a race only loses a measurement.
class RateMeter {
public:
    void observe(double bytes, double seconds) {
        constexpr double least_bytes = 2 << 20;
        if (bytes < least_bytes || seconds <= 0) return;
        const double known = bytes_per_second();
        const double rate = bytes / seconds;
        if (known == 0 || rate > 3 * known) return set(rate);
        // Copies into fresh pages are several times as slow, and say little about the next one.
        const double slowdown = std::min(known / rate, 2.0);
        set(known / (1 + (slowdown - 1) / 6));
    }

    /// Zero until it is known.
    double bytes_per_second() const { return rate_.load(std::memory_order_relaxed); }
    void set(double bytes_per_second) { rate_.store(bytes_per_second, std::memory_order_relaxed); }

private:
    std::atomic<double> rate_{0};
};

}  // namespace yoke::scheduler
