#pragma once

#include "blas/device/call.hpp"
#include "blas/device/workspace.hpp"

namespace yoke::blas {

/// Enqueues one call again and again, each time with any buffers for its operands.
using PreparedCall = std::function<void(std::span<const cl_mem>, const Submission&)>;

/// Carries out calls on one device of one context. Any thread may use it.
class Backend {
public:
    virtual ~Backend() = default;

    /// One for each of the device's, in order.
    virtual std::vector<Member> members() const = 0;

    /// Enqueues the call as one command would be, or throws Error.
    virtual void enqueue(const Call& call, const Submission& submission) = 0;

    /// Does now all that it can. The backend must outlive the result.
    virtual PreparedCall prepare(std::shared_ptr<const Call> call) = 0;
};

/// Null if the device lacks cl_yoke_variants.
std::unique_ptr<Backend> make_variants_backend(cl_context context, cl_device_id device);

/// For any device of OpenCL 1.2. The workspace must outlive it.
std::unique_ptr<Backend> make_plain_backend(cl_context context, cl_device_id device,
                                            Workspace& workspace);

inline Member::Query query_of(cl_device_id device) {
    return [device](auto... rest) { return clGetDeviceInfo(device, rest...); };
}

}  // namespace yoke::blas
