#pragma once

#include "runtime/api/boundary.hpp"
#include "runtime/core/buffer.hpp"
#include "runtime/core/command_graph.hpp"

namespace yoke::runtime::api {

/// The queue, wait list and event that every clEnqueue* call has, checked.
class EnqueueCall {
public:
    EnqueueCall(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                cl_event* event_out)
        : queue_(resolve<Queue>(queue)), event_out_(event_out) {
        require((wait_count == 0) == (wait_list == nullptr), CL_INVALID_EVENT_WAIT_LIST,
                "the wait list and its length disagree");
        for (cl_uint i = 0; i < wait_count; ++i) {
            waits_.push_back(
                ref_to(in_context(resolve<Event>(wait_list[i], CL_INVALID_EVENT_WAIT_LIST))));
        }
    }

    template <class T>
    T& in_context(T& object) const {
        require(&object.context() == &queue_.context(), CL_INVALID_CONTEXT,
                "an object belongs to another context than the queue");
        return object;
    }

    Buffer& buffer(cl_mem handle) const { return in_context(resolve<Buffer>(handle)); }
    bool has_waits() const { return !waits_.empty(); }

    void submit(CommandRequest request, std::unique_ptr<Work> work) const {
        request.waits = waits_;
        request.wants_event = event_out_ != nullptr;
        const Ref<Event> event = CommandGraph::enqueue(queue_, request, std::move(work));
        if (event_out_) *event_out_ = publish(event);
    }

private:
    Queue& queue_;
    std::vector<Ref<Event>> waits_;
    cl_event* event_out_;
};

/// `size` bytes at `offset` of the buffer, as a range of its storage.
inline scheduler::Range checked_range(const Buffer& buffer, std::size_t offset, std::size_t size) {
    require(offset <= buffer.size_bytes() && size <= buffer.size_bytes() - offset, CL_INVALID_VALUE,
            "the range lies outside the buffer");
    return {buffer.range().begin + offset, buffer.range().begin + offset + size};
}

inline void check_host_may_read(const Buffer& buffer) {
    require(!(buffer.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)),
            CL_INVALID_OPERATION, "the buffer's flags forbid the host to read it");
}

inline void check_host_may_write(const Buffer& buffer) {
    require(!(buffer.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)),
            CL_INVALID_OPERATION, "the buffer's flags forbid the host to write it");
}

}  // namespace yoke::runtime::api
