#pragma once

#include <string_view>

namespace yoke::compiler {

/// The address, in this process, of a function that native code may call. Null if there is none.
void* find_host_function(std::string_view name);

/// Sends on what kernels have printed. Call it when a launch ends; it is cheap if none has.
void flush_kernel_output();

}  // namespace yoke::compiler
