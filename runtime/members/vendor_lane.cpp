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
      health_(member.health()),
      device_(device),
      context_(context),
      queue_(create_queue(device, context, timed), device.api.clReleaseCommandQueue),
      clock_(clock),
      timed_(timed) {
    health_.add_queue(this, [this] { return finish_queue(); });
}

bool VendorLane::finish_queue() const {
    return device_.api.clFinish(queue_.get()) == CL_SUCCESS;
}

/// Throws LossError unless the driver merely refused this operation.
void VendorLane::explain(const DriverRefusal& refusal, const Operation& operation) {
    // A blocking call may be the only one to tell that earlier work has failed.
    if (is_blocking(operation) && !refusal.blames_the_call() &&
        refusal.code() != CL_MEM_OBJECT_ALLOCATION_FAILURE)
        health_.lose(refusal.what());
    health_.examine_after(refusal.code(), refusal.what());
}

std::shared_ptr<Signal> VendorLane::enqueue(const Operation& operation, const Signals& after,
                                            bool wants_signal) {
    health_.require();
    std::vector<cl_event> waits;
    for (const auto& signal : after) waits.push_back(VendorSignal::handle_of(*signal));

    VendorCalls calls(device_, context_, queue_.get(), waits, wants_signal);
    const bool stamped = timed_ && wants_signal;
    const std::uint64_t start_ns = stamped ? host_time_ns() : 0;
    try {
        calls.enqueue(operation);
    } catch (const DriverRefusal& refusal) {
        if (!calls.has_launched()) {
            explain(refusal, operation);
            throw;
        }
        // Callers take a throw to mean that no kernel ran, so this fails through its ticket.
        health_.lose(refusal.what());
    }
    if (health_.is_lost()) finish_queue();
    if (!wants_signal) return nullptr;
    const TimeSpan call{start_ns, stamped ? host_time_ns() : 0};
    return std::make_shared<VendorSignal>(device_.api, health_, std::move(*calls.first_event),
                                          std::move(calls.last_event), clock_, call);
}

void VendorLane::flush_member() {
    if (!health_.is_lost() && device_.api.clFlush(queue_.get()) != CL_SUCCESS)
        health_.lose("its driver failed to start its work");
}

void VendorLane::finish_member() {
    if (!health_.is_lost() && !finish_queue()) health_.lose(failed_while_running);
    health_.require();
}

}  // namespace yoke::runtime
