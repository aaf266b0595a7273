#pragma once

#include <mutex>
#include <unordered_map>

#include "algebra/planning/plan.hpp"
#include "blas/device/opencl.hpp"

namespace yoke::algebra {

using blas::Owned;

class Session;

/// Memory of one session, which takes it back for reuse.
struct Buffer {
    ~Buffer();

    std::shared_ptr<Session> session;
    Owned<cl_mem> memory;
    Index size_bytes = 0;
};

/// Throws Error unless the code is CL_SUCCESS.
void require_success(cl_int code, const char* what);

/// A plan with its kernels, in the order of its launches.
struct BuiltPlan {
    Plan plan;
    std::vector<cl_kernel> kernels;
};

/// A queue and all that is kept for it. Since the queue is in order, a buffer can be used again as
/// soon as its last command is enqueued.
class Session : public std::enable_shared_from_this<Session> {
public:
    /// Guards every session and every node's recipe. Only a buffer's release goes without it.
    static std::mutex& mutex();
    static Session& current();

    explicit Session(cl_command_queue queue);

    cl_command_queue queue() const { return queue_.get(); }
    const Machine& machine() const { return machine_; }
    void set_target(Target target);
    void clear_cache();

    /// It lasts until the next call.
    const BuiltPlan& plan_for(const Graph& graph);

    std::shared_ptr<Buffer> allocate(Index size_bytes);
    void take_back(Owned<cl_mem> memory, Index size_bytes);

    Statistics statistics;

private:
    cl_kernel kernel_for(const Launch& launch);

    Owned<cl_command_queue> queue_;
    Owned<cl_context> context_;
    cl_device_id device_ = nullptr;
    Machine machine_;
    std::unordered_map<std::string, BuiltPlan> plans_;
    std::unordered_map<std::string, Owned<cl_kernel>> kernels_;

    std::mutex spare_mutex_;
    std::vector<std::pair<Index, Owned<cl_mem>>> spare_;  ///< The latest comes last.
    Index spare_bytes_ = 0;
};

}  // namespace yoke::algebra
