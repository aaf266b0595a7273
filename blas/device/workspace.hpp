#pragma once

#include <list>
#include <mutex>

#include "blas/device/opencl.hpp"

namespace yoke::blas {

/// Temporary buffers of one context, kept because making one can take longer than the routine.
/// Any thread may use it.
class Workspace {
public:
    struct Buffer {
        Owned<cl_mem> memory;
        Index size_bytes = 0;
        Owned<cl_event> last_use;
    };

    explicit Workspace(cl_context context) : context_(context) {}

    /// One that commands may use at once, if they go to `in_order_queue`, which may be null.
    Buffer take(Index size_bytes, cl_command_queue in_order_queue);

    void give_back(Buffer buffer, cl_event last_use);

private:
    cl_context context_;
    std::mutex mutex_;
    std::list<Buffer> spare_;  ///< The latest first.
};

}  // namespace yoke::blas
