#include "runtime/members/vendor_lane.hpp"

#include "runtime/members/vendor_calls.hpp"

namespace yoke::runtime {
namespace {

cl_command_queue create_queue(const VendorDevice& device, cl_context context, bool timed) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = device.api.clCreateCommandQueue(
        context, device.device, timed ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    check_vendor(code, "create a queue");
    return queue;
}

}  // namespace

VendorLane::VendorLane(Member& member, const VendorDevice& device, cl_context context,
                       DeviceClock& clock, bool timed)
    : Lane(member),
      device_(device),
      context_(context),
      queue_(create_queue(device, context, timed), device.api.clReleaseCommandQueue),
      clock_(clock),
      timed_(timed) {}

std::shared_ptr<Signal> VendorLane::enqueue(const Operation& operation, const Signals& after,
                                            bool wants_signal) {
    std::vector<cl_event> waits;
    for (const auto& signal : after) waits.push_back(VendorSignal::handle_of(*signal));

    VendorCalls calls(device_, context_, queue_.get(), waits, wants_signal);
    const bool stamped = timed_ && wants_signal;
    const std::uint64_t start_ns = stamped ? host_time_ns() : 0;
    calls.enqueue(operation);
    if (!wants_signal) return nullptr;
    const TimeSpan call{start_ns, stamped ? host_time_ns() : 0};
    return std::make_shared<VendorSignal>(device_.api, std::move(*calls.first_event),
                                          std::move(calls.last_event), clock_, call);
}

void VendorLane::flush_member() {
    check_vendor(device_.api.clFlush(queue_.get()), "flush a queue");
}

void VendorLane::finish_member() {
    if (device_.api.clFinish(queue_.get()) != CL_SUCCESS) {
        refuse(CL_OUT_OF_RESOURCES, "a command failed while a member ran it");
    }
}

}  // namespace yoke::runtime
