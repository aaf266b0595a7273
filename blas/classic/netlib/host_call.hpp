// What passes between libyoke-netlib.so and the module that it loads to reach the device.

#pragma once

#include "blas/classic/call.hpp"

namespace yoke::blas::netlib {

using classic::Routine;

/// A call on host arrays. The arrays of `call` have only their steps.
struct HostCall {
    classic::Call call;
    Precision precision;
    void* a = nullptr;
    void* b = nullptr;
    void* c = nullptr;
    void* x = nullptr;
    void* y = nullptr;
    /// What the rotations' routines take beside vectors and a cosine and sine, in their order.
    void* extras[5] = {};
    /// A function's value. An index counts from 1.
    std::complex<double> result = 0;
};

enum class Outcome {
    done,
    busy,    ///< Another thread kept the device for longer than the call would wait.
    failed,  ///< The first failure is explained on standard error.
};

}  // namespace yoke::blas::netlib

/// Runs a valid call that has work to do and no zero increment, and waits for it. Unless it is
/// done, nothing has been written. A negative patience has no end. Any thread may call it.
extern "C" YOKE_BLAS_API yoke::blas::netlib::Outcome yoke_netlib_offload(
    yoke::blas::netlib::HostCall& call, const char* symbol, double patience_s) noexcept;
