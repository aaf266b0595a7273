#pragma once

#include "blas/device/command_order.hpp"
#include "blas/device/device.hpp"

namespace yoke::blas {

/// The calls of one routine, which run one after another.
class Chain {
public:
    explicit Chain(const untyped::On& on)
        : device_(Device::of(on.submission.queue)),
          precision_(on.precision),
          order_(on.submission, device_->workspace()) {}

    Device& device() const { return *device_; }
    Precision precision() const { return precision_; }
    /// The fastest comes first.
    std::span<const Member> members() const { return device_->members(precision_); }

    Argument scalar(Scalar x) const { return Argument::scalar(x, precision_); }

    /// These two last until the routine has run.
    cl_mem temporary(Index size_bytes) { return order_.borrow(size_bytes); }
    cl_mem constant(std::string_view bytes) {
        return constants_.emplace_back(make_buffer(device_->context(), bytes.size(), bytes.data()))
            .get();
    }

    void enqueue(const Call& call) {
        order_.add([&](const Submission& next) { device_->backend().enqueue(call, next); });
    }

    void enqueue(const PreparedCall& call, std::span<const cl_mem> buffers) {
        order_.add([&](const Submission& next) { call(buffers, next); });
    }

    void finish() { order_.finish(); }

private:
    std::shared_ptr<Device> device_;
    Precision precision_;
    CommandOrder order_;
    std::vector<Owned<cl_mem>> constants_;
};

}  // namespace yoke::blas
