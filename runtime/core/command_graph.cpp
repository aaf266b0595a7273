#include "runtime/core/command_graph.hpp"

#include <cassert>
#include <utility>

#include "runtime/core/tracing.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {

struct Command {
    Ref<Event> event;
    std::unique_ptr<Work> work;
    Execution::Options options;
    bool is_deferred = false;  ///< Its call has gone on without it.
    std::optional<ApiError> error;

    // Guarded by the graph's lock until `unresolved_dependencies` reaches zero.
    Tickets prerequisites;
    unsigned unresolved_dependencies = 0;
    bool is_doomed = false;
};

namespace {

/// Held only to change links between commands: never to wait, nor to call the application.
std::mutex graph_mutex;

constexpr cl_int dependency_failed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

void flush_all(std::span<const Ticket> tickets) {
    for (const Ticket& ticket : tickets) ticket.lane->flush();
}

/// Of a command that has just been carried out on the host.
TimeSpan host_run_time(const Execution& execution) {
    const std::uint64_t end_ns = execution.options().timed ? host_time_ns() : 0;
    return {execution.host_start_ns() != 0 ? execution.host_start_ns() : end_ns, end_ns};
}

/// Whatever a failed try has spoilt is recorded as lost, so another try cannot be wrong.
bool run_despite_losses(Work& work, Execution& execution) {
    for (bool was_refused = false;;) {
        const std::uint64_t lost = Health::lost_members();
        if (lost != 0) execution.pass_over_losses();
        try {
            return work.run(execution);
        } catch (const LossError&) {
            if (Health::lost_members() == lost) throw;
        } catch (const DriverRefusal& refusal) {
            if (refusal.blames_the_call() || std::exchange(was_refused, true)) throw;
            log(LogLevel::info, "a command is tried again: {}", refusal.what());
        }
        execution.start_again();
    }
}

/// A program that has not heard of a failure must not be handed bytes that were never computed.
void check_before_delivery(Queue& queue, const CommandRequest& request) {
    switch (request.type) {
        case CL_COMMAND_READ_BUFFER:
        case CL_COMMAND_READ_BUFFER_RECT:
        case CL_COMMAND_READ_IMAGE:
        case CL_COMMAND_MAP_BUFFER:
        case CL_COMMAND_MAP_IMAGE:
            if (!request.blocking) queue.raise_unreported_failure();
            break;
        default: break;
    }
}

}  // namespace

Ref<Event> CommandGraph::enqueue(Queue& queue, const CommandRequest& request,
                                 std::unique_ptr<Work> work) {
    require(!drivers_are_gone(), CL_OUT_OF_RESOURCES, "the process is exiting");
    if (queue.pacer_.is_mark_due()) keep_pace(queue);
    const std::uint64_t number = trace::is_on() ? trace::adopt_command(queue, request, work) : 0;
    const trace::Wait wait({.name = request.blocking ? "command" : "", .command = number});
    const Execution::Options options{
        .lane_slot = queue.lane_slot(),
        .timed = queue.profiles() || trace::is_on() || queue.context().machine().stats,
        .wants_signals = request.wants_event,
        .may_block = request.blocking,
        .caller_waits = request.blocking,
        .is_in_order = queue.is_in_order()};

    Ref<Event> event =
        request.wants_event ? std::make_shared<Event>(queue, request.type, number) : nullptr;
    const bool is_simple = queue.is_in_order() && request.waits.empty() && !request.blocking;
    if (is_simple && run_directly(queue, request, *work, options, event.get())) return event;

    if (!event) event = std::make_shared<Event>(queue, request.type, number);
    const bool is_in_doubt = work->is_in_doubt();
    const auto command = std::make_shared<Command>(Command{event, std::move(work), options});
    bool is_ready = false;
    {
        const std::scoped_lock queue_lock(queue.mutex_);
        check_before_delivery(queue, request);
        const std::scoped_lock lock(graph_mutex);
        link(command, request);
        is_ready = command->unresolved_dependencies == 0;
    }
    if (is_ready) {
        Commands ready;
        const bool has_run = attempt(*command, ready);
        const std::optional<ApiError> error = command->error;
        if (!has_run) ready.push_back(command);
        run_on_workers(std::move(ready));
        if (error) throw ApiError(*error);
    }
    // A user event may be holding it up, for this very thread to complete.
    if (is_in_doubt && !queue.context().has_open_user_events()) {
        event->wait_until_resolved();
        if (command->error) queue.raise_unreported_failure();
    }
    if (request.blocking) {
        const cl_int status = event->wait();
        queue.raise_unreported_failure();
        require(status == CL_COMPLETE, status, "the command, or one before it, failed");
    }
    return event;
}

void CommandGraph::keep_pace(Queue& queue) {
    std::unique_lock lock(queue.mutex_);
    Pacer::Mark mark{.unresolved = queue.unresolved_.empty() ? queue.unresolved_fence_
                                                             : *queue.unresolved_.begin()};
    mark.tickets.add(queue.latest_tickets().list());
    mark.tickets.drop_failed();
    // Without a signal, a wait would be for all that has been submitted by then.
    for (Ticket& ticket : mark.tickets.list()) ticket.ensure_signal();
    Pacer::Mark earlier = queue.pacer_.exchange(std::move(mark));
    lock.unlock();
    const trace::Wait wait({"pace", &queue});
    earlier.wait();
}

/// A command that follows only submitted work, and that need not block, never enters the graph.
bool CommandGraph::run_directly(Queue& queue, const CommandRequest& request, Work& work,
                                const Execution::Options& options, Event* event) {
    const std::scoped_lock lock(queue.mutex_);
    if (queue.unresolved_fence_) return false;
    check_before_delivery(queue, request);
    if (event) event->host_times_.submit_ns = event->host_times_.queued_ns;

    Execution execution(queue.fence_tickets_, options);
    try {
        if (!run_despite_losses(work, execution)) return false;
    } catch (...) {
        queue.fence_tickets_.add(execution.submitted());
        throw;
    }
    queue.fence_tickets_.add(execution.submitted());
    if (execution.submitted().size() > 1) flush_all(execution.submitted());
    if (event) {
        if (execution.submitted().empty()) event->host_times_.run = host_run_time(execution);
        event->tickets_ = std::move(execution.submitted());
        event->resolved_.store(true, std::memory_order_release);
    }
    return true;
}

void CommandGraph::link(const Ref<Command>& command, const CommandRequest& request) {
    const Ref<Event>& event = command->event;
    Queue& queue = *event->queue();
    for (const Ref<Event>& wait : request.waits) {
        follow(command, *wait);
        // Only named events pass on an earlier failure, so that a queue stays usable after one.
        if (wait->is_doomed_) command->is_doomed = event->is_doomed_ = true;
    }

    if (queue.unresolved_fence_) {
        follow(command, *queue.unresolved_fence_);
    } else {
        command->prerequisites.add(queue.fence_tickets_.list());
    }
    if (!queue.is_in_order()) {
        if (request.follows_all) {
            for (const Ref<Event>& earlier : queue.unresolved_) follow(command, *earlier);
            command->prerequisites.add(queue.issued_.list());
        }
        queue.unresolved_.insert(event);
    }
    if (queue.is_in_order() || request.precedes_all) queue.unresolved_fence_ = event;
}

void CommandGraph::follow(const Ref<Command>& command, Event& event) {
    if (event.is_resolved()) return command->prerequisites.add(event.tickets_);
    event.dependents_.push_back(command);
    ++command->unresolved_dependencies;
}

/// Marks all at once everything now waiting, so that what fails does not depend on timing.
void CommandGraph::doom(Event& event) {
    if (std::exchange(event.is_doomed_, true)) return;
    for (std::vector<Event*> failing{&event}; !failing.empty();) {
        const Event* next = failing.back();
        failing.pop_back();
        for (const Ref<Command>& dependent : next->dependents_) {
            dependent->is_doomed = true;
            if (!std::exchange(dependent->event->is_doomed_, true)) {
                failing.push_back(dependent->event.get());
            }
        }
    }
}

bool CommandGraph::attempt(Command& command, Commands& ready) {
    Event& event = *command.event;
    Event::Times& times = event.host_times_;
    if (command.options.timed) times.submit_ns = host_time_ns();

    Execution execution(command.prerequisites, command.options);
    cl_int failure = command.is_doomed ? dependency_failed : CL_SUCCESS;
    try {
        if (!command.is_doomed && !run_despite_losses(*command.work, execution)) return false;
        // The application may have flushed already, and members of one command must start together.
        if (command.is_deferred || execution.submitted().size() > 1) {
            flush_all(execution.submitted());
        }
    } catch (...) {
        command.error = current_error();
        failure = command.error->code();
    }

    TicketList tickets = std::move(execution.submitted());
    if (failure != CL_SUCCESS) {
        // Later commands are still ordered after the ones that this should have followed.
        const TicketList& earlier = command.prerequisites.list();
        tickets.insert(tickets.end(), earlier.begin(), earlier.end());
    } else if (tickets.empty()) {
        times.run = host_run_time(execution);
    }
    conclude(command, failure, std::move(tickets), ready);
    return true;
}

void CommandGraph::conclude(Command& command, cl_int failure, TicketList tickets, Commands& ready) {
    Event& event = *command.event;
    Queue& queue = *event.queue();
    if (command.error && command.is_deferred) {
        queue.note_failure(failure);
        queue.context().report_failure(std::string("a command failed: ") + command.error->what());
    }
    // A released buffer must be gone before the application can learn that its last command ended.
    command.work.reset();

    {
        const std::scoped_lock queue_lock(queue.mutex_);
        const std::scoped_lock lock(graph_mutex);
        event.failure_ = failure;
        event.tickets_ = std::move(tickets);
        if (failure != CL_SUCCESS) doom(event);
        if (!queue.is_in_order()) {
            queue.issued_.add(event.tickets_);
            queue.unresolved_.erase(command.event);
        }
        const bool is_latest_fence = queue.unresolved_fence_ == command.event;
        if (is_latest_fence) queue.unresolved_fence_.reset();
        if (is_latest_fence || queue.is_in_order()) {
            queue.fence_tickets_.list().clear();
            queue.fence_tickets_.add(event.tickets_);
        }
        mark_resolved(event, ready);
    }
    event.announce_resolution();
}

void CommandGraph::mark_resolved(Event& event, Commands& ready) {
    event.resolved_.store(true, std::memory_order_release);
    for (Ref<Command>& dependent : event.dependents_) {
        dependent->prerequisites.add(event.tickets_);
        if (--dependent->unresolved_dependencies == 0) ready.push_back(std::move(dependent));
    }
    event.dependents_.clear();
}

void CommandGraph::run_on_workers(Commands commands) {
    for (Ref<Command>& command : commands) {
        workers().post([command = std::move(command)]() mutable { run_chain(std::move(command)); });
    }
}

/// Runs a command, and then one of those that it frees, and so on, without changing threads.
void CommandGraph::run_chain(Ref<Command> command) {
    while (true) {
        command->is_deferred = command->options.may_block = true;
        Commands ready;
        [[maybe_unused]] const bool has_run = attempt(*command, ready);
        assert(has_run);
        if (ready.empty()) return;
        command = std::move(ready.front());
        ready.erase(ready.begin());
        run_on_workers(std::move(ready));
    }
}

bool CommandGraph::set_user_event_status(Event& event, cl_int status) {
    const Ref<Event> alive = ref_to(event);  // A callback may release it.
    Commands ready;
    {
        const std::scoped_lock lock(graph_mutex);
        if (event.is_resolved()) return false;
        event.context().count_open_user_event(-1);
        event.failure_ = status;
        if (status != CL_COMPLETE) doom(event);
        mark_resolved(event, ready);
    }
    run_on_workers(std::move(ready));
    event.announce_resolution();
    return true;
}

void CommandGraph::flush(Queue& queue) {
    const std::scoped_lock lock(queue.mutex_);
    flush_all(queue.latest_tickets().list());
}

void CommandGraph::finish(Queue& queue) {
    const trace::Wait wait({"finish", &queue});
    std::unique_lock lock(queue.mutex_);
    if (queue.unresolved_fence_ || !queue.unresolved_.empty()) {
        std::vector<Ref<Event>> unresolved(queue.unresolved_.begin(), queue.unresolved_.end());
        if (queue.unresolved_fence_) unresolved.push_back(queue.unresolved_fence_);
        lock.unlock();
        flush(queue);
        for (const Ref<Event>& event : unresolved) event->wait_until_resolved();
        unresolved.clear();
        lock.lock();
    }
    Tickets issued;
    issued.add(queue.latest_tickets().list());
    lock.unlock();

    try {
        issued.wait();
    } catch (const LossError&) {
        // This reports them, and the queue goes on.
        lock.lock();
        queue.fence_tickets_.drop_failed();
        queue.issued_.drop_failed();
        throw;
    }
    queue.undelivered_callbacks().let_catch_up();
    queue.raise_unreported_failure();
}

}  // namespace yoke::runtime
