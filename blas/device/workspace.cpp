#include "blas/device/workspace.hpp"

namespace yoke::blas {
namespace {

constexpr Index max_kept_bytes = Index{768} << 20;
constexpr std::size_t max_kept_count = 16;

bool is_free_for(cl_event last_use, cl_command_queue in_order_queue) {
    const char* const failure = "an event is not valid";
    return ask<cl_command_queue>(clGetEventInfo, last_use, CL_EVENT_COMMAND_QUEUE, failure) ==
               in_order_queue ||
           ask<cl_int>(clGetEventInfo, last_use, CL_EVENT_COMMAND_EXECUTION_STATUS, failure) ==
               CL_COMPLETE;
}

}  // namespace

Workspace::Buffer Workspace::take(Index size_bytes, cl_command_queue in_order_queue) {
    const std::scoped_lock lock(mutex_);
    for (auto spare = spare_.begin(); spare != spare_.end(); ++spare) {
        // A much larger one would make Yoke place a small call as if it moved all of that.
        if (spare->size_bytes < size_bytes || spare->size_bytes > 4 * size_bytes + 4096 ||
            !is_free_for(spare->last_use.get(), in_order_queue))
            continue;
        Buffer buffer = std::move(*spare);
        spare_.erase(spare);
        return buffer;
    }
    return {make_buffer(context_, size_bytes), size_bytes};
}

void Workspace::give_back(Buffer buffer, cl_event last_use) {
    check(clRetainEvent(last_use), "an event is not valid");
    buffer.last_use.reset(last_use);
    const std::scoped_lock lock(mutex_);
    spare_.push_front(std::move(buffer));
    Index kept_bytes = 0;
    for (const Buffer& spare : spare_) kept_bytes += spare.size_bytes;
    while (kept_bytes > max_kept_bytes || spare_.size() > max_kept_count) {
        kept_bytes -= spare_.back().size_bytes;
        spare_.pop_back();
    }
}

}  // namespace yoke::blas
