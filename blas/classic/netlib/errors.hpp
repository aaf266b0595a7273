// Telling the program of an invalid argument, as the reference BLAS does.

#pragma once

#include "blas/classic/netlib/signature.hpp"

namespace yoke::blas::netlib {

/// Whether the program has its own `xerbla_` or `cblas_xerbla`, whichever the interface calls.
bool has_error_handler(Interface interface);

/// Calls the handler, which may not return.
void report_invalid(const Signature& signature, int position);

}  // namespace yoke::blas::netlib
