#include "runtime/members/vendor_signal.hpp"

namespace yoke::runtime {
namespace {

constexpr std::int64_t tolerated_drift_ns = 20'000;

void CL_CALLBACK run_action(cl_event, cl_int, void* action) {
    const std::unique_ptr<std::function<void()>> owned(static_cast<std::function<void()>*>(action));
    (*owned)();
}

}  // namespace

std::uint64_t DeviceClock::offset_ns(std::uint64_t queued_ns, TimeSpan enqueue_call) {
    // Offsets may be negative; unsigned arithmetic wraps to the right answer.
    const std::uint64_t lowest = enqueue_call.start_ns - queued_ns;
    const std::uint64_t highest = enqueue_call.end_ns - queued_ns;
    const std::scoped_lock lock(mutex_);
    if (!offset_ns_ || static_cast<std::int64_t>(lowest - *offset_ns_) > tolerated_drift_ns ||
        static_cast<std::int64_t>(*offset_ns_ - highest) > 0) {
        offset_ns_ = lowest;
    }
    return *offset_ns_;
}

cl_int VendorSignal::status() {
    cl_int status = CL_QUEUED;
    const cl_int code = api_.clGetEventInfo(last_event(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                            sizeof status, &status, nullptr);
    if (code != CL_SUCCESS || status < 0) health_.lose(failed_while_running);
    return health_.is_lost() ? CL_OUT_OF_RESOURCES : status;
}

void VendorSignal::wait() {
    cl_event event = last_event();
    if (!health_.is_lost() && api_.clWaitForEvents(1, &event) != CL_SUCCESS)
        health_.lose(failed_while_running);
    health_.require();
}

TimeSpan VendorSignal::times() {
    const auto stamp = [this](cl_event event, cl_profiling_info name) {
        return query_value<cl_ulong>(api_.clGetEventProfilingInfo, event, name);
    };
    const cl_ulong queued = stamp(first_.get(), CL_PROFILING_COMMAND_QUEUED);
    const cl_ulong start = std::max(stamp(first_.get(), CL_PROFILING_COMMAND_START), queued);
    const cl_ulong end = std::max(stamp(last_event(), CL_PROFILING_COMMAND_END), start);
    if (queued == 0) return {enqueue_call_.end_ns, enqueue_call_.end_ns + (end - start)};

    const std::uint64_t offset = clock_.offset_ns(queued, enqueue_call_);
    const std::uint64_t host_start = std::max(start + offset, enqueue_call_.start_ns);
    return {host_start, std::max(end + offset, host_start)};
}

void VendorSignal::when_ended(std::function<void()> action) {
    if (health_.is_lost()) return action();
    auto owned = std::make_unique<std::function<void()>>(std::move(action));
    check_vendor(api_.clSetEventCallback(last_event(), CL_COMPLETE, run_action, owned.get()),
                 "set a callback");
    static_cast<void>(owned.release());  // The callback frees it.
}

}  // namespace yoke::runtime
