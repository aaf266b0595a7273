// Finding the BLAS that the program would have used without this library.

#pragma once

namespace yoke::blas::netlib {

/// Its definition of `symbol`, which then stays loaded, or null. It is slow: keep the answer.
void* find_own(const char* symbol);

/// The definition that comes before this library's, if the program has one.
void* find_override(const char* symbol);

}  // namespace yoke::blas::netlib
