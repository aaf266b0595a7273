#pragma once

#include <CL/cl.h>

namespace yoke::blas::netlib {

/// Throws `Error` unless `status` is CL_SUCCESS.
void check(cl_int status, const char* call);

/// An in-order queue. It is never released, since the program may call the BLAS while it exits.
struct Connection {
    cl_context context;
    cl_command_queue queue;
};

/// To Yoke's device if the loader lists it, and otherwise to the first. Throws `Error`.
Connection connect();

}  // namespace yoke::blas::netlib
