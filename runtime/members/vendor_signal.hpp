#pragma once

#include <mutex>
#include <optional>

#include "runtime/members/health.hpp"
#include "runtime/members/lane.hpp"
#include "runtime/members/vendor_api.hpp"

namespace yoke::runtime {

inline constexpr std::string_view failed_while_running = "a command failed while it ran there";

/// Turns a device's time stamps into the host's. One offset serves many operations, so that their
/// order and lengths survive; it moves only when the two clocks have drifted apart.
class DeviceClock {
public:
    /// `queued_ns` is a device stamp that is known to have been taken during `enqueue_call`.
    std::uint64_t offset_ns(std::uint64_t queued_ns, TimeSpan enqueue_call);

private:
    std::mutex mutex_;
    std::optional<std::uint64_t> offset_ns_;
};

class VendorSignal final : public Signal {
public:
    /// There is no `last` for an operation that took one call.
    VendorSignal(const VendorApi& api, Health& health, VendorEvent first,
                 std::optional<VendorEvent> last, DeviceClock& clock, TimeSpan enqueue_call)
        : api_(api),
          health_(health),
          first_(std::move(first)),
          last_(std::move(last)),
          clock_(clock),
          enqueue_call_(enqueue_call) {}

    cl_int status() override;
    void wait() override;
    TimeSpan times() override;
    void when_ended(std::function<void()> action) override;

    static cl_event handle_of(const Signal& signal) {
        return static_cast<const VendorSignal&>(signal).last_event();
    }

private:
    cl_event last_event() const { return last_ ? last_->get() : first_.get(); }

    const VendorApi& api_;
    Health& health_;
    VendorEvent first_;
    std::optional<VendorEvent> last_;
    DeviceClock& clock_;
    TimeSpan enqueue_call_;
};

}  // namespace yoke::runtime
