#pragma once

#include <span>
#include <string_view>

#include "compiler/client/windows.hpp"
#include "compiler/rewrite/accesses.hpp"

namespace yoke::compiler {

/// Makes one kernel run on windows, and drops the functions that it does not reach.
///
///     kernel void k(global int* a, global int* b) { a[i] = b[j]; }
///     kernel void k(global int* a0, global int* b0, long to_a, ulong8 rows_of_b) {
///         global int* a = move(a0, to_a);
///         global int* b = made_up_address;
///         a[i] = *place(&b[j], b0, rows_of_b);
///     }
///
/// `accesses` are all those through the `pitched` arguments, which are valid `global` pointers.
WindowedKernel rewrite_for_windows(std::string_view source, const Outline& outline,
                                   FunctionId kernel, std::span<const std::uint32_t> pitched,
                                   std::span<const PitchedAccess> accesses);

}  // namespace yoke::compiler
