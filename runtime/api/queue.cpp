#include "runtime/api/enqueue.hpp"
#include "runtime/api/info.hpp"

namespace yoke::runtime::api {
namespace {

void check_properties(cl_command_queue_properties properties) {
    constexpr cl_command_queue_properties on_device =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    require(!(properties & ~(Queue::supported_properties | on_device)), CL_INVALID_VALUE,
            "there is no such queue property");
    require(!(properties & on_device), CL_INVALID_QUEUE_PROPERTIES, "there are no device queues");
}

cl_command_queue make_queue(Context& context, cl_command_queue_properties properties,
                            std::vector<cl_queue_properties> list) {
    check_properties(properties);
    return publish(std::make_shared<Queue>(context, properties, std::move(list)));
}

cl_command_queue CL_API_CALL create_queue(cl_context context_handle, cl_device_id device,
                                          cl_command_queue_properties properties,
                                          cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        check_device(device);
        return make_queue(context, properties, {});
    });
}

cl_command_queue CL_API_CALL create_queue_with_properties(cl_context context_handle,
                                                          cl_device_id device,
                                                          const cl_queue_properties* list,
                                                          cl_int* code_out) noexcept {
    return guarded(code_out, [&] {
        Context& context = resolve<Context>(context_handle);
        check_device(device);
        if (!list) return make_queue(context, 0, {});

        std::optional<cl_command_queue_properties> properties;
        bool has_size = false;
        const cl_queue_properties* entry = list;
        for (; entry[0] != 0; entry += 2) {
            const bool is_size = entry[0] == CL_QUEUE_SIZE;
            require(is_size ? !has_size : entry[0] == CL_QUEUE_PROPERTIES && !properties,
                    CL_INVALID_VALUE, "a queue property is unknown or given twice");
            has_size |= is_size;
            if (!is_size) properties = entry[1];
        }
        require(!has_size || (properties.value_or(0) & CL_QUEUE_ON_DEVICE), CL_INVALID_VALUE,
                "only a device queue has a size");
        return make_queue(context, properties.value_or(0), {list, entry + 1});
    });
}

cl_int CL_API_CALL release_queue(cl_command_queue handle) noexcept {
    const cl_int flushed = guarded([&] { CommandGraph::flush(resolve<Queue>(handle)); });
    if (flushed == CL_INVALID_COMMAND_QUEUE) return flushed;
    const cl_int released = release<Queue>(handle);
    return released != CL_SUCCESS ? released : flushed;
}

/// OpenCL 1.0 had this, and let no other thread use the queue meanwhile.
cl_int CL_API_CALL set_queue_property(cl_command_queue handle, cl_command_queue_properties changed,
                                      cl_bool enable,
                                      cl_command_queue_properties* old_out) noexcept {
    return guarded([&] {
        Queue& queue = resolve<Queue>(handle);
        check_properties(changed);
        const cl_command_queue_properties old = queue.properties();
        const cl_command_queue_properties now = enable ? old | changed : old & ~changed;
        if ((now ^ old) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) CommandGraph::finish(queue);
        queue.set_properties(now);
        if (old_out) *old_out = old;
    });
}

cl_int CL_API_CALL get_queue_info(cl_command_queue handle, cl_command_queue_info name,
                                  std::size_t capacity, void* value,
                                  std::size_t* size_out) noexcept {
    return guarded([&] {
        const Queue& queue = resolve<Queue>(handle);
        InfoReply reply(capacity, value, size_out);
        switch (name) {
            case CL_QUEUE_CONTEXT: return reply.value<cl_context>(handle_of(queue.context()));
            case CL_QUEUE_DEVICE: return reply.value<cl_device_id>(the_device());
            case CL_QUEUE_REFERENCE_COUNT: return reply.value<cl_uint>(queue.api_references());
            case CL_QUEUE_PROPERTIES:
                return reply.value<cl_command_queue_properties>(queue.properties());
            case CL_QUEUE_PROPERTIES_ARRAY: return reply.list(queue.property_list());
            case CL_QUEUE_DEVICE_DEFAULT: return reply.value<cl_command_queue>(nullptr);
            case CL_QUEUE_SIZE: refuse(CL_INVALID_COMMAND_QUEUE, "only a device queue has a size");
            default: InfoReply::unknown();
        }
    });
}

cl_int CL_API_CALL flush(cl_command_queue handle) noexcept {
    return guarded([&] { CommandGraph::flush(resolve<Queue>(handle)); });
}

cl_int CL_API_CALL finish(cl_command_queue handle) noexcept {
    return guarded([&] { CommandGraph::finish(*ref_to(resolve<Queue>(handle))); });
}

template <cl_command_type type>
cl_int CL_API_CALL enqueue_ordering(cl_command_queue queue, cl_uint wait_count,
                                    const cl_event* wait_list, cl_event* event_out) noexcept {
    return guarded([&] {
        const EnqueueCall call(queue, wait_count, wait_list, event_out);
        call.submit({.type = type,
                     .follows_all = !call.has_waits(),
                     .precedes_all = type == CL_COMMAND_BARRIER},
                    no_work());
    });
}

cl_int CL_API_CALL enqueue_marker(cl_command_queue queue, cl_event* event_out) noexcept {
    const cl_int code = guarded([&] {
        resolve<Queue>(queue);
        require(event_out, CL_INVALID_VALUE, "there is nowhere to put the event");
    });
    if (code != CL_SUCCESS) return code;
    return enqueue_ordering<CL_COMMAND_MARKER>(queue, 0, nullptr, event_out);
}

cl_int CL_API_CALL enqueue_barrier(cl_command_queue queue) noexcept {
    return enqueue_ordering<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

cl_int CL_API_CALL enqueue_wait_for_events(cl_command_queue queue, cl_uint count,
                                           const cl_event* events) noexcept {
    const cl_int code = guarded([&] {
        resolve<Queue>(queue);
        require(count > 0 && events, CL_INVALID_VALUE, "there are no events to wait for");
        for (cl_uint i = 0; i < count; ++i) resolve<Event>(events[i]);
    });
    if (code != CL_SUCCESS) return code;
    return enqueue_ordering<CL_COMMAND_BARRIER>(queue, count, events, nullptr);
}

}  // namespace

void install_queue(cl_icd_dispatch& table) {
    table.clCreateCommandQueue = create_queue;
    table.clCreateCommandQueueWithProperties = create_queue_with_properties;
    table.clRetainCommandQueue = retain<Queue>;
    table.clReleaseCommandQueue = release_queue;
    table.clGetCommandQueueInfo = get_queue_info;
    table.clSetCommandQueueProperty = set_queue_property;
    table.clFlush = flush;
    table.clFinish = finish;
    table.clEnqueueMarkerWithWaitList = enqueue_ordering<CL_COMMAND_MARKER>;
    table.clEnqueueBarrierWithWaitList = enqueue_ordering<CL_COMMAND_BARRIER>;
    table.clEnqueueMarker = enqueue_marker;
    table.clEnqueueBarrier = enqueue_barrier;
    table.clEnqueueWaitForEvents = enqueue_wait_for_events;
}

}  // namespace yoke::runtime::api
