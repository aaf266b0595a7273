#pragma once

#include <condition_variable>

#include "runtime/core/context.hpp"

namespace yoke::runtime {

class Queue;
struct Command;

/// Counts the callbacks that are yet to run, so that a wait can let them catch up.
class CallbackCount {
public:
    void raise();
    void lower();

    /// OpenCL does not promise that callbacks have run when a wait returns, yet programs assume it.
    /// A callback may also want a lock that the waiter holds, so this gives up after a moment.
    void let_catch_up();

private:
    std::atomic<unsigned> count_{0};
    std::mutex mutex_;
    std::condition_variable reached_zero_;
};

/// The state of a command, or of a user event.
///
/// An event is *resolved* once its command is in members' lanes, has been carried out on the host,
/// or has failed. From then on its tickets never change, and its status follows them.
class Event final : public Object {
public:
    using ApiHandle = cl_event;
    static constexpr ObjectKind kind = ObjectKind::event;
    static constexpr cl_int invalid_code = CL_INVALID_EVENT;

    using Callback = std::function<void(cl_event, cl_int status)>;

    struct Times {
        std::uint64_t queued_ns = 0;
        std::uint64_t submit_ns = 0;
        TimeSpan run;
    };

    explicit Event(Context& context);  ///< A user event.
    Event(Queue& queue, cl_command_type type, std::uint64_t trace_number);

    Context& context() const;
    Queue* queue() const { return queue_.get(); }
    cl_command_type type() const { return type_; }
    /// Of its command. Zero for a user event, and without a trace.
    std::uint64_t trace_number() const { return trace_number_; }

    /// As CL_EVENT_COMMAND_EXECUTION_STATUS.
    cl_int status() const;

    /// Returns the final status.
    cl_int wait();
    void wait_until_resolved() const;

    /// Calls it at once if the status has reached `trigger`, and otherwise later on another thread.
    void add_callback(cl_int trigger, Callback callback);

    /// Whether its queue was profiling when the command was enqueued.
    bool is_profiled() const { return host_times_.queued_ns != 0; }

    /// Needs a complete event that is profiled.
    Times times();

private:
    friend class CommandGraph;

    struct PendingCallback {
        cl_int trigger = CL_COMPLETE;
        Callback callback;
    };

    bool is_resolved() const { return resolved_.load(std::memory_order_acquire); }
    cl_int wait_for_tickets() const;
    void announce_resolution();
    void arm(PendingCallback pending);
    void deliver(const PendingCallback& pending);

    Ref<Context> context_;  ///< Of a user event.
    Ref<Queue> queue_;
    cl_command_type type_;
    std::uint64_t trace_number_ = 0;

    // Written by the graph under its lock, before `resolved_`.
    std::atomic<bool> resolved_{false};
    cl_int failure_ = CL_SUCCESS;
    TicketList tickets_;
    Times host_times_;

    // Guarded by the graph's lock.
    bool is_doomed_ = false;  ///< It has failed, or will because something before it did.
    std::vector<Ref<Command>> dependents_;

    std::mutex mutex_;
    std::vector<PendingCallback> callbacks_;  ///< Those added before resolution.
    std::optional<Times> final_times_;
    CallbackCount undelivered_;
};

}  // namespace yoke::runtime
