#include "runtime/members/vendor_lane.hpp"

#include "runtime/members/vendor_objects.hpp"

namespace yoke::runtime {
namespace {

using scheduler::Extent;
using scheduler::Layout;

cl_command_queue create_queue(const VendorDevice& device, cl_context context, bool timed) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = device.api.clCreateCommandQueue(
        context, device.device, timed ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    check_vendor(code, "create a queue");
    return queue;
}

/// One end of a rectangle copy, in the terms that OpenCL takes.
struct RectangleEnd {
    RectangleEnd(const Extent& extent, const Layout& layout)
        : row_pitch(layout.row_pitch),
          slice_pitch(extent.slices > 1 ? layout.slice_pitch : 0),
          origin{layout.offset % row_pitch, layout.offset / row_pitch, 0} {}

    std::size_t row_pitch;
    std::size_t slice_pitch;
    std::array<std::size_t, 3> origin;
};

/// Makes the vendor's call for each kind of operation.
struct Enqueue {
    const VendorApi& api;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event* waits;
    cl_event* event;

    cl_int call(auto function, auto... arguments) const {
        return function(queue, arguments..., wait_count, waits, event);
    }

    cl_int operator()(const operation::Launch& launch) const {
        const scheduler::LaunchShape& shape = launch.shape;
        const bool has_offset = shape.global_offset != scheduler::Triple{};
        return static_cast<VendorKernel&>(launch.kernel).launch(launch.arguments, [&](auto kernel) {
            return call(api.clEnqueueNDRangeKernel, kernel, shape.dimensions,
                        has_offset ? shape.global_offset.data() : nullptr, shape.global_size.data(),
                        launch.member_picks_local_size ? nullptr : shape.local_size.data());
        });
    }

    cl_int transfer(auto linear, auto rectangle, const Allocation& allocation,
                    const scheduler::Block& block, auto* host, cl_bool blocking) const {
        cl_mem memory = VendorAllocation::handle_of(allocation);
        const auto& [extent, in_buffer, in_host] = block;
        if (extent.row_count() == 1) {
            return call(linear, memory, blocking, in_buffer.offset, extent.width_bytes,
                        host + in_host.offset);
        }
        const RectangleEnd near(extent, in_buffer);
        const RectangleEnd far(extent, {0, in_host.row_pitch, in_host.slice_pitch});
        const std::size_t size[] = {extent.width_bytes, extent.rows, extent.slices};
        return call(rectangle, memory, blocking, near.origin.data(), far.origin.data(), &size[0],
                    near.row_pitch, near.slice_pitch, far.row_pitch, far.slice_pitch,
                    host + in_host.offset);
    }

    cl_int operator()(const operation::Write& write) const {
        return transfer(api.clEnqueueWriteBuffer, api.clEnqueueWriteBufferRect, write.target,
                        simplified(write.block), write.host, write.blocking);
    }

    cl_int operator()(const operation::Read& read) const {
        return transfer(api.clEnqueueReadBuffer, api.clEnqueueReadBufferRect, read.source,
                        simplified(read.block), read.host, read.blocking);
    }

    cl_int operator()(const operation::Copy& copy) const {
        cl_mem source = VendorAllocation::handle_of(copy.source);
        cl_mem target = VendorAllocation::handle_of(copy.target);
        const auto [extent, in_source, in_target] = simplified(copy.block);
        if (extent.row_count() == 1) {
            return call(api.clEnqueueCopyBuffer, source, target, in_source.offset, in_target.offset,
                        extent.width_bytes);
        }
        const RectangleEnd from(extent, in_source);
        const RectangleEnd to(extent, in_target);
        const std::size_t size[] = {extent.width_bytes, extent.rows, extent.slices};
        return call(api.clEnqueueCopyBufferRect, source, target, from.origin.data(),
                    to.origin.data(), &size[0], from.row_pitch, from.slice_pitch, to.row_pitch,
                    to.slice_pitch);
    }

    cl_int operator()(const operation::Fill& fill) const {
        return call(api.clEnqueueFillBuffer, VendorAllocation::handle_of(fill.target),
                    fill.pattern.data(), fill.pattern.size(), fill.range.begin, fill.range.size());
    }

    cl_int operator()(const operation::Marker&) const {
        return call(api.clEnqueueMarkerWithWaitList);
    }
};

constexpr const char* operation_names[] = {"launch a kernel", "write a buffer", "read a buffer",
                                           "copy a buffer",   "fill a buffer",  "queue a marker"};
static_assert(std::size(operation_names) == std::variant_size_v<Operation>);

}  // namespace

VendorLane::VendorLane(Member& member, const VendorDevice& device, cl_context context,
                       DeviceClock& clock, bool timed)
    : Lane(member),
      api_(device.api),
      queue_(create_queue(device, context, timed), device.api.clReleaseCommandQueue),
      clock_(clock),
      timed_(timed) {}

std::shared_ptr<Signal> VendorLane::enqueue(const Operation& operation, const Signals& after,
                                            bool wants_signal) {
    std::vector<cl_event> waits;
    for (const auto& signal : after) waits.push_back(VendorSignal::handle_of(*signal));

    cl_event event = nullptr;
    const Enqueue enqueue{api_, queue_.get(), static_cast<cl_uint>(waits.size()),
                          waits.empty() ? nullptr : waits.data(), wants_signal ? &event : nullptr};
    const bool stamped = timed_ && wants_signal;
    const std::uint64_t start_ns = stamped ? host_time_ns() : 0;
    check_vendor(std::visit(enqueue, operation), operation_names[operation.index()]);
    if (!wants_signal) return nullptr;
    const TimeSpan call{start_ns, stamped ? host_time_ns() : 0};
    return std::make_shared<VendorSignal>(api_, event, clock_, call);
}

void VendorLane::flush_member() {
    check_vendor(api_.clFlush(queue_.get()), "flush a queue");
}

void VendorLane::finish_member() {
    if (api_.clFinish(queue_.get()) != CL_SUCCESS) {
        refuse(CL_OUT_OF_RESOURCES, "a command failed while a member ran it");
    }
}

}  // namespace yoke::runtime
