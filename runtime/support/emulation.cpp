#include "runtime/support/emulation.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::runtime {
namespace {

/// More lateness than this is a stall of the machine's, and repaying it would make many kernels
/// seem fast to whoever measures them.
constexpr std::uint64_t max_owed_ns = 1'000'000;

/// Decades, yet still a time that the clock can be asked to sleep until.
std::uint64_t whole_nanoseconds(double nanoseconds) {
    return static_cast<std::uint64_t>(std::ceil(std::min(nanoseconds, 1e18)));
}

}  // namespace

std::uint64_t Emulation::kernel_ns(std::uint64_t real_ns) const {
    return std::max(real_ns, whole_nanoseconds(static_cast<double>(real_ns) * slow));
}

std::uint64_t Emulation::transfer_ns(std::uint64_t real_ns, std::uint64_t size_bytes) const {
    if (link_bytes_per_second == 0) return real_ns;
    const double link_ns = static_cast<double>(size_bytes) * 1e9 / link_bytes_per_second;
    return std::max(real_ns, whole_nanoseconds(link_ns));
}

std::uint64_t EmulatedTimeline::plan(const Operation& operation) {
    const auto& [ready_ns, real, wanted_ns, is_exact] = operation;
    const std::uint64_t delay_ns = wanted_ns - (real.end_ns - real.start_ns);
    const std::uint64_t repaid_ns = is_exact ? 0 : std::min(owed_ns_, delay_ns);
    owed_ns_ -= repaid_ns;
    latest_.start_ns = std::max({ready_ns, real.start_ns, latest_.end_ns});
    latest_.end_ns = latest_.start_ns + wanted_ns - repaid_ns;
    latest_is_exact_ = is_exact;
    return latest_.end_ns;
}

TimeSpan EmulatedTimeline::conclude(std::uint64_t now_ns, bool another_waits) {
    if (latest_is_exact_ || another_waits) return latest_;
    owed_ns_ = std::min(owed_ns_ + (now_ns - latest_.end_ns), max_owed_ns);
    latest_.end_ns = now_ns;
    return latest_;
}

}  // namespace yoke::runtime
