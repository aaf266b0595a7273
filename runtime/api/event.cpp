#include "runtime/api/boundary.hpp"
#include "runtime/api/info.hpp"
#include "runtime/core/command_graph.hpp"
#include "runtime/core/tracing.hpp"

namespace yoke::runtime::api {
namespace {

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* code_out) noexcept {
    return guarded(code_out,
                   [&] { return publish(std::make_shared<Event>(resolve<Context>(context))); });
}

cl_int CL_API_CALL set_user_event_status(cl_event handle, cl_int status) noexcept {
    return guarded([&] {
        Event& event = resolve<Event>(handle);
        require(event.type() == CL_COMMAND_USER, CL_INVALID_EVENT, "it is not a user event");
        require(status <= CL_COMPLETE, CL_INVALID_VALUE,
                "the status is neither complete nor an error");
        require(CommandGraph::set_user_event_status(event, status), CL_INVALID_OPERATION,
                "the status has been set before");
    });
}

cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event* handles) noexcept {
    return guarded([&] {
        require(count > 0 && handles, CL_INVALID_VALUE, "there are no events to wait for");
        std::vector<Ref<Event>> events;
        for (cl_uint i = 0; i < count; ++i) {
            events.push_back(ref_to(resolve<Event>(handles[i])));
            require(&events[i]->context() == &events[0]->context(), CL_INVALID_CONTEXT,
                    "the events belong to different contexts");
        }
        const trace::Wait wait({.name = "events", .events = events});
        // Later events' queues should run while the first is waited for.
        for (cl_uint i = 1; i < count; ++i) {
            Queue* queue = events[i]->queue();
            if (queue && queue != events[i - 1]->queue()) CommandGraph::flush(*queue);
        }
        bool all_complete = true;
        for (const Ref<Event>& event : events) all_complete &= event->wait() == CL_COMPLETE;
        require(all_complete, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event failed");
    });
}

cl_int CL_API_CALL get_event_info(cl_event handle, cl_event_info name, std::size_t capacity,
                                  void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        const Event& event = resolve<Event>(handle);
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_EVENT_COMMAND_QUEUE:
                return reply.value<cl_command_queue>(event.queue() ? handle_of(*event.queue())
                                                                   : nullptr);
            case CL_EVENT_CONTEXT: return reply.value<cl_context>(handle_of(event.context()));
            case CL_EVENT_COMMAND_TYPE: return reply.value<cl_command_type>(event.type());
            case CL_EVENT_COMMAND_EXECUTION_STATUS: return reply.value<cl_int>(event.status());
            case CL_EVENT_REFERENCE_COUNT: return reply.value<cl_uint>(event.api_references());
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL get_profiling_info(cl_event handle, cl_profiling_info name, std::size_t capacity,
                                      void* value, std::size_t* size_out) noexcept {
    return guarded([&] {
        Event& event = resolve<Event>(handle);
        require(event.is_profiled() && event.status() == CL_COMPLETE,
                CL_PROFILING_INFO_NOT_AVAILABLE,
                "the event is not complete on a queue that profiles");
        const Event::Times times = event.times();
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_PROFILING_COMMAND_QUEUED: return reply.value<cl_ulong>(times.queued_ns);
            case CL_PROFILING_COMMAND_SUBMIT: return reply.value<cl_ulong>(times.submit_ns);
            case CL_PROFILING_COMMAND_START: return reply.value<cl_ulong>(times.run.start_ns);
            case CL_PROFILING_COMMAND_END:
            case CL_PROFILING_COMMAND_COMPLETE: return reply.value<cl_ulong>(times.run.end_ns);
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL set_event_callback(cl_event handle, cl_int trigger,
                                      void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                                      void* user_data) noexcept {
    return guarded([&] {
        Event& event = resolve<Event>(handle);
        require(notify, CL_INVALID_VALUE, "the callback is null");
        require(trigger >= CL_COMPLETE && trigger <= CL_SUBMITTED, CL_INVALID_VALUE,
                "callbacks are for CL_SUBMITTED, CL_RUNNING and CL_COMPLETE");
        event.add_callback(trigger,
                           [=](cl_event same, cl_int status) { notify(same, status, user_data); });
    });
}

}  // namespace

void install_event(cl_icd_dispatch& table) {
    table.clCreateUserEvent = create_user_event;
    table.clSetUserEventStatus = set_user_event_status;
    table.clRetainEvent = retain<Event>;
    table.clReleaseEvent = release<Event>;
    table.clWaitForEvents = wait_for_events;
    table.clGetEventInfo = get_event_info;
    table.clGetEventProfilingInfo = get_profiling_info;
    table.clSetEventCallback = set_event_callback;
}

}  // namespace yoke::runtime::api
