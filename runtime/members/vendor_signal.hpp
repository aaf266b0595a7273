#pragma once

#include <mutex>
#include <optional>

#include "runtime/members/lane.hpp"
#include "runtime/members/vendor_api.hpp"

namespace yoke::runtime {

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
    VendorSignal(const VendorApi& api, cl_event event, DeviceClock& clock, TimeSpan enqueue_call)
        : api_(api),
          event_(event, api.clReleaseEvent),
          clock_(clock),
          enqueue_call_(enqueue_call) {}

    cl_int status() override;
    void wait() override;
    TimeSpan times() override;
    void when_ended(std::function<void()> action) override;

    static cl_event handle_of(const Signal& signal) {
        return static_cast<const VendorSignal&>(signal).event_.get();
    }

private:
    const VendorApi& api_;
    VendorHandle<cl_event> event_;
    DeviceClock& clock_;
    TimeSpan enqueue_call_;
};

}  // namespace yoke::runtime
