#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>

namespace yoke::runtime {

/// A failure with the OpenCL code that reports it, and a reason for the log.
class ApiError : public std::runtime_error {
public:
    ApiError(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
    cl_int code() const { return code_; }

    /// The code by name and number, and the reason.
    std::string describe() const;

private:
    cl_int code_;
};

/// A driver would not take a call.
class DriverRefusal : public ApiError {
public:
    using ApiError::ApiError;

    /// Whether the fault is in what was asked for, rather than in the driver's means.
    bool blames_the_call() const {
        return code() <= CL_INVALID_VALUE && code() != CL_INVALID_CONTEXT &&
               code() != CL_INVALID_COMMAND_QUEUE;
    }
};

/// A member is lost, or data that was lost with one is needed.
class LossError : public ApiError {
public:
    explicit LossError(const std::string& reason) : ApiError(CL_OUT_OF_RESOURCES, reason) {}
};

[[noreturn]] void refuse(cl_int code, const char* reason);

inline void require(bool condition, cl_int code, const char* reason) {
    if (!condition) [[unlikely]] {
        refuse(code, reason);
    }
}

/// The exception being handled, of any type, as an ApiError.
ApiError current_error();

}  // namespace yoke::runtime
