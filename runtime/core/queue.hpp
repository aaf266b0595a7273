#pragma once

#include <unordered_set>

#include "runtime/core/event.hpp"
#include "runtime/core/pacer.hpp"

namespace yoke::runtime {

class Queue final : public Object {
public:
    using ApiHandle = cl_command_queue;
    static constexpr ObjectKind kind = ObjectKind::queue;
    static constexpr cl_int invalid_code = CL_INVALID_COMMAND_QUEUE;

    static constexpr cl_command_queue_properties supported_properties =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    Queue(Context& context, cl_command_queue_properties properties,
          std::vector<cl_queue_properties> property_list);
    ~Queue() override;

    Context& context() const { return *context_; }
    cl_command_queue_properties properties() const { return properties_; }
    /// The order of execution may change only while the queue is empty.
    void set_properties(cl_command_queue_properties properties) { properties_ = properties; }
    const std::vector<cl_queue_properties>& property_list() const { return property_list_; }
    bool profiles() const { return (properties_ & CL_QUEUE_PROFILING_ENABLE) != 0; }
    bool is_in_order() const { return (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
    std::size_t lane_slot() const { return lane_slot_; }
    /// Never reused, unlike an address.
    std::uint64_t serial() const { return serial_; }
    CallbackCount& undelivered_callbacks() { return undelivered_callbacks_; }

    /// Keeps a failure that happened after its call had returned. A program that does not look at
    /// events must not go on to use results that were never made.
    void note_failure(cl_int code) { unreported_failure_ = code; }
    /// Throws that failure, once.
    void raise_unreported_failure();

private:
    friend class CommandGraph;

    /// All the resolved commands are complete when these are done.
    const Tickets& latest_tickets() const { return is_in_order() ? fence_tickets_ : issued_; }

    inline static std::atomic<std::uint64_t> next_serial_{1};
    std::uint64_t serial_ = next_serial_.fetch_add(1, std::memory_order_relaxed);
    Ref<Context> context_;
    std::atomic<cl_command_queue_properties> properties_;
    std::vector<cl_queue_properties> property_list_;
    std::size_t lane_slot_;
    CallbackCount undelivered_callbacks_;
    std::atomic<cl_int> unreported_failure_{CL_SUCCESS};

    // The *fence* is the latest command that all later ones follow: a barrier, or any command of an
    // in-order queue.
    std::mutex mutex_;  ///< Taken before the graph's.
    Ref<Event> unresolved_fence_;
    Tickets fence_tickets_;  ///< Of the latest fence that is resolved.
    Pacer pacer_;
    // Of an out-of-order queue only.
    std::unordered_set<Ref<Event>> unresolved_;
    Tickets issued_;
};

}  // namespace yoke::runtime
