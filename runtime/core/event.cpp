#include "runtime/core/event.hpp"

#include "runtime/core/queue.hpp"
#include "runtime/core/run_time.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {

void CallbackCount::raise() {
    ++count_;
}

void CallbackCount::lower() {
    const std::scoped_lock lock(mutex_);
    if (--count_ == 0) reached_zero_.notify_all();
}

void CallbackCount::let_catch_up() {
    if (count_ == 0 || notifier().owns_this_thread()) return;
    std::unique_lock lock(mutex_);
    reached_zero_.wait_for(lock, std::chrono::milliseconds(50), [this] { return count_ == 0; });
}

Event::Event(Context& context) : context_(ref_to(context)), type_(CL_COMMAND_USER) {
    context.count_open_user_event(1);
}

Event::Event(Queue& queue, cl_command_type type, std::uint64_t trace_number)
    : queue_(ref_to(queue)), type_(type), trace_number_(trace_number) {
    if (queue.profiles()) host_times_.queued_ns = host_time_ns();
}

Context& Event::context() const {
    return queue_ ? queue_->context() : *context_;
}

cl_int Event::status() const {
    if (!is_resolved()) return queue_ ? CL_QUEUED : CL_SUBMITTED;
    if (failure_ != CL_SUCCESS) return failure_;
    cl_int slowest = CL_COMPLETE;
    for (const Ticket& ticket : tickets_) {
        const cl_int status = ticket.status();
        if (status < 0) return status;
        slowest = std::max(slowest, status);
    }
    return slowest;
}

void Event::wait_until_resolved() const {
    require(is_resolved() || !drivers_are_gone(), CL_OUT_OF_RESOURCES, "the process is exiting");
    resolved_.wait(false, std::memory_order_acquire);
}

cl_int Event::wait_for_tickets() const {
    try {
        Tickets unfinished;
        unfinished.add(tickets_);
        unfinished.wait();
        return failure_;
    } catch (const ApiError& error) {
        return failure_ != CL_SUCCESS ? failure_ : error.code();
    }
}

cl_int Event::wait() {
    wait_until_resolved();
    const cl_int status = wait_for_tickets();
    undelivered_.let_catch_up();
    return status;
}

void Event::add_callback(cl_int trigger, Callback callback) {
    if (const cl_int now = status(); now <= trigger) {
        const Ref<Event> alive = ref_to(*this);
        return callback(handle_of(*this), now < 0 ? now : trigger);
    }
    undelivered_.raise();
    if (queue_) queue_->undelivered_callbacks().raise();
    PendingCallback pending{trigger, std::move(callback)};
    {
        const std::scoped_lock lock(mutex_);
        if (!is_resolved()) return callbacks_.push_back(std::move(pending));
    }
    arm(std::move(pending));
}

void Event::announce_resolution() {
    resolved_.notify_all();
    std::vector<PendingCallback> callbacks;
    {
        const std::scoped_lock lock(mutex_);
        callbacks.swap(callbacks_);
    }
    std::ranges::stable_sort(callbacks, std::greater{}, &PendingCallback::trigger);
    for (PendingCallback& pending : callbacks) arm(std::move(pending));
}

void Event::arm(PendingCallback pending) {
    if (!queue_) return deliver(pending);

    // The last of the signals to end drops this, and so posts the callback. The notifier gets the
    // only references, since dropping the event in a driver's callback would call that driver.
    struct PostWhenDropped {
        std::function<void()> task;
        ~PostWhenDropped() { notifier().post(std::move(task)); }
    };
    const bool needs_tickets = pending.trigger != CL_SUBMITTED && failure_ == CL_SUCCESS;
    const auto post = std::make_shared<PostWhenDropped>();
    post->task = [self = ref_to(*this), pending = std::move(pending)] { self->deliver(pending); };
    for (const Ticket& ticket : tickets_) {
        if (!needs_tickets || ticket.is_known_done()) continue;
        try {
            ticket.signal->when_ended([post] {});
            ticket.lane->flush();
        } catch (const ApiError& error) {
            // Delivery waits for the tickets itself.
            log(LogLevel::debug, "{}", error.what());
        }
    }
}

void Event::deliver(const PendingCallback& pending) {
    const bool needs_tickets = pending.trigger != CL_SUBMITTED && failure_ == CL_SUCCESS;
    const cl_int status = needs_tickets ? wait_for_tickets() : failure_;
    pending.callback(handle_of(*this), status < 0 ? status : pending.trigger);
    undelivered_.lower();
    if (queue_) queue_->undelivered_callbacks().lower();
}

Event::Times Event::times() {
    const std::scoped_lock lock(mutex_);
    if (final_times_) return *final_times_;
    Times times = host_times_;
    // A member's chunks follow one another, and count as one part.
    std::map<const Lane*, TimeSpan> by_lane;
    for (const Ticket& ticket : tickets_) {
        const TimeSpan run = ticket.signal->times();
        by_lane.try_emplace(ticket.lane, run).first->second.end_ns = run.end_ns;
    }
    SmallVector<TimeSpan, 2> parts;
    for (const auto& [lane, run] : by_lane) parts.push_back(run);
    if (const TimeSpan run = joint_run_time(parts); run.end_ns > 0) times.run = run;
    return final_times_.emplace(times);
}

}  // namespace yoke::runtime
