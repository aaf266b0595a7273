#pragma once

#include <span>

#include "runtime/core/queue.hpp"
#include "runtime/core/work.hpp"

namespace yoke::runtime {

struct CommandRequest {
    cl_command_type type = CL_COMMAND_MARKER;
    std::span<const Ref<Event>> waits;
    bool wants_event = false;
    bool blocking = false;
    bool follows_all = false;   ///< It comes after everything enqueued before it.
    bool precedes_all = false;  ///< Everything enqueued later comes after it.
};

/// Orders the commands of all queues.
///
/// A command runs once everything that it follows is resolved: on the enqueuing thread if that need
/// not block, and else on a worker. So members never see a user event, and a command that one holds
/// up claims nothing. Any thread may call these.
class CommandGraph {
public:
    /// Throws ApiError if the command fails before this returns, but for a non-blocking one that
    /// only follows a failed event. The result may be null unless the request wants an event.
    static Ref<Event> enqueue(Queue& queue, const CommandRequest& request,
                              std::unique_ptr<Work> work);

    /// False if its status has been set before.
    static bool set_user_event_status(Event& event, cl_int status);

    static void flush(Queue& queue);
    static void finish(Queue& queue);

private:
    using Commands = std::vector<Ref<Command>>;

    static void keep_pace(Queue& queue);
    static bool run_directly(Queue& queue, const CommandRequest& request, Work& work,
                             const Execution::Options& options, Event* event);
    static void link(const Ref<Command>& command, const CommandRequest& request);
    static void follow(const Ref<Command>& command, Event& event);
    static void doom(Event& event);
    static bool attempt(Command& command, Commands& ready);
    static void conclude(Command& command, cl_int failure, TicketList tickets, Commands& ready);
    static void mark_resolved(Event& event, Commands& ready);
    static void run_on_workers(Commands commands);
    static void run_chain(Ref<Command> command);
};

}  // namespace yoke::runtime
