#pragma once

#include "blas/classic/netlib/device/connection.hpp"
#include "blas/classic/netlib/host_call.hpp"

namespace yoke::blas::netlib {

/// Copies the call's arrays to the device, runs it, and copies the results back. If it throws, it
/// has written nothing.
void run_on(const Connection& connection, HostCall& host);

}  // namespace yoke::blas::netlib
