#include "blas/device/command_order.hpp"

namespace yoke::blas {

CommandOrder::CommandOrder(const Submission& submission, Workspace& workspace)
    : submission_(submission),
      workspace_(workspace),
      is_in_order_(
          (ask<cl_command_queue_properties>(clGetCommandQueueInfo, submission.queue,
                                            CL_QUEUE_PROPERTIES, "the queue is not valid") &
           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {}

cl_mem CommandOrder::borrow(Index size_bytes) {
    borrowed_.push_back(workspace_.take(size_bytes, is_in_order_ ? submission_.queue : nullptr));
    return borrowed_.back().memory.get();
}

void CommandOrder::add(const std::function<void(const Submission&)>& enqueue) {
    cl_event previous = last_.get();
    std::span<const cl_event> waits = submission_.wait_list;
    if (has_commands_) waits = {&previous, is_in_order_ ? 0U : 1U};
    // An event costs a third as much as a launch.
    const bool needs_event = submission_.event || !is_in_order_ || !borrowed_.empty();
    cl_event event = nullptr;
    enqueue({submission_.queue, waits, needs_event ? &event : nullptr});
    last_.reset(event);
    has_commands_ = true;
}

void CommandOrder::finish() {
    if (!has_commands_ && (submission_.event || !submission_.wait_list.empty())) {
        add([](const Submission& next) {
            const auto& [queue, waits, event] = next;
            check(clEnqueueMarkerWithWaitList(queue, waits.size(),
                                              waits.empty() ? nullptr : waits.data(), event),
                  "the wait list was refused");
        });
    }
    for (Workspace::Buffer& buffer : borrowed_) {
        if (last_) workspace_.give_back(std::move(buffer), last_.get());
    }
    if (submission_.event) *submission_.event = last_.release();
}

}  // namespace yoke::blas
