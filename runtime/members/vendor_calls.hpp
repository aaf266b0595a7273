#pragma once

#include "runtime/members/vendor_objects.hpp"

namespace yoke::runtime {

/// Makes the driver's calls for one operation on an in-order queue. Most take one; those on images
/// take one for each box of pixels. Failures throw ApiError.
class VendorCalls {
public:
    VendorCalls(const VendorDevice& device, cl_context context, cl_command_queue queue,
                std::span<const cl_event> waits, bool wants_events)
        : device_(device),
          api_(device.api),
          context_(context),
          queue_(queue),
          waits_(waits),
          wants_events_(wants_events) {}

    /// Makes at least one call.
    void enqueue(const Operation& operation);

    /// Whether the driver has taken a kernel, even if it refused a later call.
    bool has_launched() const { return has_launched_; }

    /// If they were asked for. There is no `last_event` when the first is the only one.
    std::optional<VendorEvent> first_event;
    std::optional<VendorEvent> last_event;

private:
    void start(const operation::Launch& launch);
    void start(const operation::Write& write);
    void start(const operation::Read& read);
    void start(const operation::Copy& copy);
    void start(const operation::Fill& fill);
    void start(const operation::FillPixels& fill);
    void start(const operation::Marker& marker);

    void call(auto function, auto... arguments);
    void transfer(const auto& functions, const Allocation& memory, const scheduler::Block& block,
                  auto* host, cl_bool blocking);
    void copy_linear(const Allocation& source, const Allocation& target,
                     const scheduler::Block& block);
    void copy_packed(const Allocation& image, const PixelBox& box, cl_mem buffer,
                     std::uint64_t offset, bool into_image);
    void copy_layers(const Allocation& image, const PixelBox& box, cl_mem buffer,
                     std::uint64_t offset, bool into_image);
    /// The block's `buffer` end is the image's.
    void copy_with_image(const Allocation& image, const Allocation& buffer,
                         const scheduler::Block& block, bool into_image);
    void copy_stand_ins(std::span<const BoundArgument> arguments, bool into_image);
    void fill_by_copies(const operation::Fill& fill);
    void fill_boxes(const Allocation& image, const scheduler::Block& block, const Colour& colour);

    const VendorDevice& device_;
    const VendorApi& api_;
    cl_context context_;
    cl_command_queue queue_;
    std::span<const cl_event> waits_;
    bool wants_events_;
    bool has_called_ = false;
    bool has_launched_ = false;
    const char* purpose_ = "";
};

}  // namespace yoke::runtime
