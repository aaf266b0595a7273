#pragma once

#include "runtime/members/vendor_driver.hpp"
#include "runtime/members/vendor_signal.hpp"

namespace yoke::runtime {

/// A lane on a vendor's in-order command queue.
class VendorLane final : public Lane {
public:
    VendorLane(Member& member, const VendorDevice& device, cl_context context, DeviceClock& clock,
               bool timed);
    VendorLane(const VendorLane&) = delete;
    VendorLane& operator=(const VendorLane&) = delete;
    ~VendorLane() override { health_.remove_queue(this); }

private:
    std::shared_ptr<Signal> enqueue(const Operation& operation, const Signals& after,
                                    bool wants_signal) override;
    void flush_member() override;
    void finish_member() override;

    bool finish_queue() const;
    void explain(const DriverRefusal& refusal, const Operation& operation);

    Health& health_;
    const VendorDevice& device_;
    cl_context context_;
    VendorHandle<cl_command_queue> queue_;
    DeviceClock& clock_;
    bool timed_;
};

}  // namespace yoke::runtime
